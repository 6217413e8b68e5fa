"""Anyone's columns under Passline's names."""

from collections.abc import Callable, Iterator
from typing import Any

from ...schemas.errors import InputError, suggest
from ...schemas.sources import DatasetSource, Mapped
from .documents import Repeating
from .files import LocalFile
from .rows import Rows
from .sheets import Cells, field_name


def renamed(file: LocalFile, rows: Rows, source: Mapped) -> Rows:
    """The rows with the source's `columns` under their fields' names, and without those that it ignores."""
    return _renamed(file, rows, source) if source.columns or source.ignore else rows


def _renamed(file: LocalFile, rows: Rows, source: Mapped) -> Iterator[tuple[str, dict[str, Any]]]:
    plans = {dict: _plan(source, str), Cells: _plan(source, field_name)}
    filled: set[str] = set()
    present: set[str] = set()
    for place, row in rows:
        if isinstance(row, Repeating):
            raise InputError(f"{file.name}, {place}: {row.problem}")
        kind = Cells if isinstance(row, Cells) else dict
        columns, taken = plans[kind]
        kept = kind({column: value for column, value in row.items() if column not in taken})
        if clash := next((field for field in columns if field in kept), None):
            raise InputError(
                f"{file.name}, {place}: '{clash}' is mapped to '{source.columns[clash]}' and is a column too; "
                f"list '{clash}' under 'ignore'"
            )
        mapped = {field: row[column] for field, column in columns.items() if column in row}
        kept.update(mapped)
        filled.update(mapped)
        present.update(row)
        yield place, kept
    # Cases that all lack a label leave its check nothing to find. Outputs may well all lack an error.
    if (
        isinstance(source, DatasetSource)
        and present
        and (unfilled := [column for field, column in source.columns.items() if field not in filled])
    ):
        raise InputError(
            f"{file.name}: no row has a value under '{unfilled[0]}'; {suggest(unfilled[0], sorted(present))}"
        )


def _plan(source: Mapped, spelled: Callable[[str], str]) -> tuple[dict[str, str], set[str]]:
    columns = {field: spelled(column) for field, column in source.columns.items()}
    return columns, {*columns.values(), *map(spelled, source.ignore)}
