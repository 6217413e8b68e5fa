"""A file's cases, validated and staged, whatever its format."""

import hashlib
from collections.abc import Iterator
from typing import Any

from ...schemas.errors import InputError, UnknownColumns
from ...schemas.sources import DatasetSource
from ...schemas.tables.datasets import CASES
from ...store.workspace import Workspace
from ..display.progress import progress
from ..readers.cells import items_in
from ..readers.columns import renamed
from ..readers.files import LocalFile
from ..readers.problems import converted
from ..readers.rows import Rows, read_rows
from ..readers.staging import merge_repeats, refuse_duplicates, stage
from ..readers.tools import LAYOUTS, with_ids
from ..readers.workbooks import refuse_formatted
from .canonical import stored_case
from .cells import MAY_BE_DATES
from .qrels import stage_qrels
from .squad import read_squad

_MAPPING_HINT = (
    "Under the suite's `dataset`, `columns: {field: column}` maps a column, `ignore: [column]` leaves one out, and "
    "`format` names another tool's layout. `passline dataset` takes --column, --ignore and --format."
)


def stage_cases(space: Workspace, view: str, file: LocalFile, source: DatasetSource) -> tuple[str, int]:
    """Make a view of the file's cases. Returns their version and their number."""
    count = stage_qrels(space, view, file) if source.format == "trec" else _stage_rows(space, view, file, source)
    if not count:
        raise InputError(f"{file.name} has no cases")
    return version_of(space, view), count


def version_of(space: Workspace, view: str) -> str:
    content = hashlib.sha256()
    for batch in space.batches(f"SELECT content_hash FROM {view} ORDER BY content_hash"):
        content.update("".join(batch["content_hash"].to_pylist()).encode())
    return content.hexdigest()[:16]


def _stage_rows(space: Workspace, view: str, file: LocalFile, source: DatasetSource) -> int:
    layout = LAYOUTS.get(source.format or "")

    def convert(row: dict[str, Any]) -> dict[str, Any]:
        if layout or source.columns:
            for field in row.keys() - MAY_BE_DATES:
                refuse_formatted(field, row[field])
            row = _from_mapped(row, source)
        if layout:
            row = layout.case(row)
        elif source.columns and (row.get("id") is not None or "id" not in source.columns):
            row = with_ids(row)
        return stored_case(row)

    if source.format == "squad":
        rows = read_squad(file)
    elif layout:
        rows = layout.samples(file)
    else:
        key_columns = list(source.columns.values()) or ["id", "question", "messages", "turns"]
        rows = read_rows(file, source.format, key_columns, lambda document: _listed_cases(file, document))
    try:
        stage(space, view, CASES.arrow_schema, converted(file, _counted(renamed(file, rows, source)), convert))
    except UnknownColumns as error:
        raise UnknownColumns(f"{error}\n{_MAPPING_HINT}") from error
    if layout or (source.columns and "id" not in source.columns):
        merge_repeats(space, view, file)
    refuse_duplicates(space, view, file)
    return space.value(f"SELECT count(*) FROM {view}")


def _from_mapped(row: dict[str, Any], source: DatasetSource) -> dict[str, Any]:
    """Someone else's file has prose in these columns, and not items a line."""
    for field in source.columns:
        if field.startswith("vars.") and field in row:
            if not isinstance(found := row.get("vars") or {}, dict):
                raise ValueError(f"vars: is text here, so '{field}' cannot be added to it")
            row["vars"] = found | {field.removeprefix("vars."): row.pop(field)}
        elif field in ("answers", "context") and row.get(field) is not None:
            row[field] = items_in(field, row[field])
    return row


def _listed_cases(file: LocalFile, document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    if list(document) != ["cases"] or not isinstance(document["cases"], list):
        hint = "; for a SQuAD file write dataset: {path: …, format: squad}" if "data" in document else ""
        raise InputError(f"{file.name}: expected a list of cases{hint}")
    return ((f"item {number}", case) for number, case in enumerate(document["cases"], 1))


def _counted(rows: Rows) -> Rows:
    with progress("Reading cases") as report:
        for number, row in enumerate(rows, 1):
            if number % 5000 == 0:
                report(number)
            yield row
