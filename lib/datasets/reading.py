"""A file's cases, validated and staged, whatever its format."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...schemas.cases import LABELS, Case
from ...schemas.errors import InputError, UnknownColumns
from ...schemas.sources import DatasetSource
from ...schemas.tables.datasets import CASES
from ...store.workspace import Workspace
from ..display.progress import progress
from ..promptfoo.cells import ASSERTION_COLUMNS, refuse_assertions
from ..readers.cells import split_cell
from ..readers.columns import Mapping, source_rows
from ..readers.fields import assembled
from ..readers.files import LocalFile
from ..readers.problems import converted
from ..readers.rows import Rows
from ..readers.staging import merge_repeats, refuse_duplicates, stage
from ..readers.tools import LAYOUTS, with_ids
from ..readers.workbooks import refuse_formatted
from .canonical import stored_case
from .cells import MAY_BE_DATES
from .further import metadata_of, name_kept
from .qrels import Judgments, stage_qrels
from .squad import read_squad

_MAPPING_HINT = (
    "Under the suite's `dataset`, `columns: {field: column}` maps a column, `columns: {metadata.NAME: column}` keeps "
    "one as it is, `ignore: [column]` leaves one out, and `format` names another tool's layout. "
    "`passline dataset` takes --column, --ignore and --format."
)
_DECIDING = [*(name for name, label in LABELS.items() if label.expects), "behavior", "critical", "split"]


@dataclass(frozen=True)
class Staged:
    version: str
    cases: int
    kept_columns: list[str]


def stage_cases(space: Workspace, view: str, file: LocalFile, source: DatasetSource) -> Staged:
    """Make a view of the file's cases."""
    kept = []
    if source.format == "trec":
        stage_qrels(space, view, file)
    else:
        kept = _stage_rows(space, view, file, source)
    if not (count := space.value(f"SELECT count(*) FROM {view}")):
        raise InputError(f"{file.name} has no cases")
    name_kept(file, kept)
    return Staged(version_of(space, view), count, kept)


def version_of(space: Workspace, view: str) -> str:
    content = hashlib.sha256()
    for batch in space.batches(f"SELECT content_hash FROM {view} ORDER BY content_hash"):
        content.update("".join(batch["content_hash"].to_pylist()).encode())
    return content.hexdigest()[:16]


def _stage_rows(space: Workspace, view: str, file: LocalFile, source: DatasetSource) -> list[str]:
    """Returns the columns that were kept in `metadata`."""
    layout = LAYOUTS.get(source.format or "")
    mapping = Mapping(source, [*Case.model_fields, *(layout.columns if layout else ())], _DECIDING)
    judgments = Judgments(space, source.qrels) if source.qrels else None

    def convert(given: dict[str, Any]) -> dict[str, Any] | None:
        refuse_assertions(given, source)
        row, further = mapping.parts(given)
        if "question" in source.columns and all(row.get(field) is None for field in ("question", "messages", "turns")):
            raise ValueError(f"question: there is nothing under '{source.columns['question']}'")
        for field, separator in source.separators.items():
            for column in row.keys() & {field, *getattr(layout, field, ())}:
                refuse_formatted(field, row[column])
                row[column] = split_cell(field, row[column], separator)
        if layout or source.columns:
            for field in row.keys() - MAY_BE_DATES:
                if not field.startswith("metadata"):
                    refuse_formatted(field, row[field])
            row = assembled(row, source)
        if further or "metadata" in row:
            row["metadata"] = metadata_of(row.get("metadata"), further)
        if layout:
            row = layout.case(row)
        elif source.columns and (row.get("id") is not None or "id" not in source.columns):
            row = with_ids(row)
        if judgments and not judgments.add_to(row):
            return None
        if source.repeats and "id" in row:
            row["id"] = mapping.own_id(row["id"])
        return stored_case(row)

    if source.format == "squad":
        rows = read_squad(file)
    else:
        key_columns = list(source.columns.values()) or ["id", "question", "messages", "turns", *ASSERTION_COLUMNS]
        rows = source_rows(file, source, source.format, key_columns, lambda document: _listed_cases(file, document))
    cases = ((place, case) for place, case in converted(file, _counted(rows), convert) if case)
    try:
        stage(space, view, CASES.arrow_schema, cases)
    except UnknownColumns as error:
        raise UnknownColumns(f"{error}\n{_MAPPING_HINT}") from error
    mapping.refuse_unfilled(file)
    if judgments:
        judgments.account_for(file)
    if source.repeats == "merge" or layout or (source.columns and "id" not in source.columns):
        merge_repeats(space, view, file)
    refuse_duplicates(space, view, file)
    return list(mapping.further)


def _listed_cases(file: LocalFile, document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    if list(document) != ["cases"] or not isinstance(document["cases"], list):
        lists = [key for key, value in document.items() if isinstance(value, list)]
        hint = f"; if they are under '{lists[0]}', write dataset: {{path: …, rows: {lists[0]}}}" if lists else ""
        hint += "; for a SQuAD file write dataset: {path: …, format: squad}" if "data" in document else ""
        raise InputError(f"{file.name}: expected a list of cases{hint}")
    return ((f"item {number}", case) for number, case in enumerate(document["cases"], 1))


def _counted(rows: Rows) -> Rows:
    with progress("Reading cases") as report:
        for number, row in enumerate(rows, 1):
            if number % 5000 == 0:
                report(number)
            yield row
