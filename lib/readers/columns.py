"""Anyone's columns under Passline's names."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

from ...schemas.errors import InputError, UnknownKey, suggest
from ...schemas.sources import FILE_ENDINGS, Mapped
from ...schemas.values import as_text
from .documents import Repeating
from .files import LocalFile
from .near_misses import is_respelt, meant_field
from .paths import ABSENT, Steps, picked, steps_of, without
from .rows import Rows, Unpack, read_rows
from .sheets import Cells, field_name, row_like
from .tools import LAYOUTS
from .workbooks import refuse_formatted

_EVERY_OTHER = "*"


def source_rows(
    file: LocalFile, source: Mapped, format: str | None, key_columns: list[str], unpack: Unpack, **options: Any
) -> Rows:
    """`key_columns` tell a sheet's header, and `unpack` finds the rows of an object where the source does not."""
    if layout := LAYOUTS.get(format or ""):
        format, key_columns, options = None, list(layout.question), {"skip_unnamed": True}
    key_columns = list(dict.fromkeys([*key_columns, *(str(step) for key in key_columns for step in steps_of(key)[:1])]))
    if not source.rows:
        return read_rows(file, format, key_columns, None if layout else unpack, **options)
    if (format or FILE_ENDINGS.get(file.ending)) not in ("json", "yaml"):
        raise InputError(f"{file.name}: 'rows' names a list inside a JSON or YAML document, and this file is neither")
    return read_rows(file, format, rows_at=lambda document: _listed(file, document, source.rows or ""), **options)


def _listed(file: LocalFile, document: Any, path: str) -> list[Any]:
    try:
        found = picked(document, steps_of(path), path)
    except ValueError as error:
        raise InputError(f"{file.name}: rows: {error}") from error
    if not isinstance(found, list):
        keys = f"; {suggest(path, document)}" if isinstance(document, dict) else ""
        raise InputError(f"{file.name} has no list of rows under '{path}'{keys}")
    return found


class Mapping:
    """Takes each row apart into its fields and its further columns, and remembers what the file had."""

    def __init__(
        self, source: Mapped, fields: Collection[str], deciding: Collection[str], lenient: bool = False
    ) -> None:
        """A further column may not resemble one of the `fields`, unless `lenient`; see `meant_field` for `deciding`."""
        self._source, self._fields, self._lenient = source, set(fields), lenient
        mapped = {field.partition(".")[0] for field in source.columns}
        self._deciding = [field for field in deciding if field not in mapped]
        self._others = sorted(self._fields - mapped - set(deciding))
        self._ignored = [column for column in source.ignore if column != _EVERY_OTHER]
        self._spelled = {column: field_name(column) for column in (*source.columns.values(), *self._ignored)}
        self._is_plain = not (source.columns or source.ignore or source.extract)
        self._harmless: set[tuple[str, ...]] = set()
        self._asked = Counter[str]()
        self._filled: set[str] = set()
        self._present: set[str] = set()
        self.further: dict[str, None] = {}
        """The further columns so far, in the file's order."""

    def parts(self, row: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        if isinstance(row, Repeating):
            raise ValueError(row.problem)
        if (
            not self._lenient
            and isinstance(own := row.get("metadata"), dict)
            and (labels := own.keys() & self._deciding)
        ):
            raise ValueError(f"metadata: no built-in check reads '{min(labels)}' there; move it out, or rename it")
        if self._is_plain and row.keys() <= self._fields:
            return row, {}
        self._present.update(row)
        paths = {field: self._steps(row, column) for field, column in self._source.columns.items()}
        mapped = {field: picked(row, steps, self._source.columns[field]) for field, steps in paths.items()}
        mapped = {field: value for field, value in mapped.items() if value is not ABSENT}
        self._filled.update(mapped)
        taken = [steps for steps in (*paths.values(), *(self._steps(row, name) for name in self._ignored)) if steps]
        left = without(row, taken) if taken else row
        fields, further = row_like(row), {}
        for column, value in {} if left is ABSENT else left.items():
            is_mapped = column in paths or (column == "context" and "context.text" in paths)
            if is_mapped and value is row[column]:
                mapped_to = self._source.columns.get(column) or self._source.columns["context.text"]
                raise ValueError(
                    f"'{column}' is mapped to '{mapped_to}' and is a column too; list '{column}' under 'ignore'"
                )
            if column in self._fields and not is_mapped:
                fields[column] = value
            else:
                further[row.titles.get(column, column) if isinstance(row, Cells) else column] = value
        fields.update(mapped)
        self._extract(fields)
        self._refuse_near_misses(further)
        for steps in (paths[field] for field in paths.keys() - mapped.keys()):
            _refuse_respelt(row, steps)
        if _EVERY_OTHER in self._source.ignore or () in paths.values():
            return fields, {}
        self.further.update(dict.fromkeys(further))
        return fields, further

    def own_id(self, id: Any) -> Any:
        """With `repeats: keep`, the second row of an id gets `-2` after it."""
        if self._source.repeats != "keep" or not isinstance(id := as_text(id), str):
            return id
        self._asked[id] += 1
        return id if self._asked[id] == 1 else f"{id}-{self._asked[id]}"

    def refuse_unfilled(self, file: LocalFile, only_mistyped: bool = False) -> None:
        """Cases that all lack a label leave its check nothing to find. Outputs may well all lack an error."""
        seen = sorted({*self._present, *(".".join(path) for path in self._harmless)})
        for field, column in self._source.columns.items():
            if field in self._filled or not self._present:
                continue
            name = field_name(column.rpartition(".")[2])
            unread = [field_name(path[-1].rpartition(".")[2]) for path in self._harmless]
            if not only_mistyped or get_close_matches(name, unread, cutoff=0.75):
                raise InputError(f"{file.name}: no row has a value under '{column}'; {suggest(column, seen)}")

    def _steps(self, row: dict[str, Any], column: str) -> Steps:
        """A column of that very name comes before a path."""
        if not isinstance(row, Cells):
            return (column,) if column in row else steps_of(column)
        if self._spelled[column] in row.titles or self._spelled[column] in row:
            return (self._spelled[column],)
        steps = steps_of(column)
        return (field_name(str(steps[0])), *steps[1:]) if steps else steps

    def _extract(self, fields: dict[str, Any]) -> None:
        for field, pattern in self._source.extract.items():
            if fields.get(field) is not None:
                refuse_formatted(field, fields[field])
                text = as_text(fields[field])
                found = re.findall(pattern, text) if isinstance(text, str) else []
                if not found or not found[-1].strip():
                    raise ValueError(f"{field}: has no text that matches '{pattern}', its pattern under 'extract'")
                fields[field] = found[-1].strip()

    def _refuse_near_misses(self, further: dict[str, Any]) -> None:
        for path in _names_in(further):
            if path in self._harmless:
                continue
            name, others = path[-1].rpartition(".")[2], self._others if len(path) == 1 else ()
            if not self._lenient and (field := meant_field(name, self._deciding, others)):
                raise UnknownKey(path[0], f"unknown key '{'.'.join(path)}'; did you mean '{field}'?")
            self._harmless.add(path)


def _refuse_respelt(row: dict[str, Any], steps: Steps) -> None:
    """For a row that has nothing at a mapped path. One key in another spelling would cost it the label."""
    for depth, step in enumerate(steps):
        holder = picked(row, steps[:depth], "")
        if isinstance(holder, dict) and isinstance(step, str) and step not in holder:
            for key in holder:
                if is_respelt(str(key), step) and not isinstance(holder, Cells):
                    raise ValueError(f"has '{key}' where '{step}' is mapped; correct its spelling")


def _names_in(further: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """Each column, and the keys directly inside it, where `labels: {forbidden_claims: …}` would hide."""
    for column, value in further.items():
        yield (column,)
        if isinstance(value, dict):
            yield from ((column, str(key)) for key in value)
