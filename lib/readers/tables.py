"""An analyst's own file as a typed table, to join with the views."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.errors import InputError, UnknownColumns
from ...schemas.sources import FILE_ENDINGS
from ...schemas.values import canonical_json
from ..display.progress import log
from .cells import number_in
from .files import LocalFile
from .rows import read_rows
from .sheets import GROUPED, Cells
from .workbooks import first_cells

# A leading zero, or more digits than a double holds, marks a code and not an amount.
_WHOLE = re.compile(r"-?(0|[1-9]\d{0,14})")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def read_table(file: LocalFile, keys: Collection[str]) -> pa.Table:
    """`keys` name the columns that it may be joined on. They stay text, and tell a header from a title above it."""
    if FILE_ENDINGS.get(file.ending) == "parquet":
        return _parquet(file, keys)
    try:
        rows = [row for _, row in read_rows(file, key_column=list(keys))]
    except UnknownColumns:
        rows = [row for _, row in read_rows(file, key_column=_first_cells(file))]
    if not rows:
        raise InputError(f"{file.name} has no rows")
    is_a_sheet = isinstance(rows[0], Cells)
    names = rows[0].titles if isinstance(rows[0], Cells) else dict.fromkeys(name for row in rows for name in row)
    columns = {}
    for name in names:
        values = [row.get(name) for row in rows]
        if name in keys:
            columns[name] = _texts(values)
        else:
            columns[str(name)] = _from_cells(values, f"{file.name}: '{name}'") if is_a_sheet else _from_values(values)
    return pa.table(columns)


def _parquet(file: LocalFile, keys: Collection[str]) -> pa.Table:
    try:
        table = pq.ParquetFile(file.path).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name} is not a readable Parquet file: {error}") from error
    for index, name in enumerate(table.column_names):
        if name in keys:
            table = table.set_column(index, name, _texts(table[index].to_pylist()))
    return table


def _first_cells(file: LocalFile) -> list[str]:
    if file.ending == ".xlsx":
        return first_cells(file)
    line = next(line for line in file.lines() if line.strip(' ,;\t|"\r\n'))
    return [cell for each in re.split(r"[,;\t|]", line) if (cell := each.strip().strip('"'))]


def _texts(values: list[Any]) -> pa.Array:
    def text(value: Any) -> str:
        if isinstance(value, str):
            return value.strip()
        return canonical_json(value) if isinstance(value, bool | list | dict) else str(value)

    return pa.array([None if value is None else text(value) for value in values], pa.string())


def _from_values(values: list[Any]) -> pa.Array:
    if any(value is not None for value in values):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    return _texts(values)


def _from_cells(cells: list[str | None], column: str) -> pa.Array:
    """The first type that every cell has."""
    readers: list[Callable[[str], Any]] = [
        lambda cell: int(_matching(_WHOLE, cell)),
        lambda cell: float(_matching(_NUMBER, number_in(cell))),
        lambda cell: date.fromisoformat(_matching(_DAY, cell)),
        lambda cell: {"true": True, "false": False}[cell.strip().lower()],
    ]
    for read in readers if any(cells) else ():
        with suppress(ValueError, KeyError):
            return pa.array([None if cell is None else read(cell) for cell in cells])
    # Text sorts 10 before 9, which nothing else would point out.
    filled = [cell.strip() for cell in cells if cell]
    odd = [cell for cell in filled if not _NUMBER.fullmatch(cell.replace(",", ".")) or GROUPED.fullmatch(cell)]
    if 0 < len(odd) <= len(filled) / 2:
        log.warning("%s is read as text, since %r is not plainly a number.", column, odd[0][:40])
    return _texts(cells)


def _matching(pattern: re.Pattern[str], cell: str) -> str:
    if not pattern.fullmatch(cell := cell.strip()):
        raise ValueError(cell)
    return cell
