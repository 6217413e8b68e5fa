"""Excel workbooks, read as text like any other sheet."""

import warnings
from collections.abc import Collection, Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import Any
from zipfile import ZipFile

from ...schemas.errors import InputError
from .files import LocalFile
from .limits import MAX_WORKBOOK_BYTES, over
from .sheets import HEADER_WITHIN_ROWS, Cells, is_header, named_rows, no_header


class Formatted(str):
    """The value of a cell that the spreadsheet shows as something else: 0.5 for `50%`, a date for `3/4`."""


def refuse_formatted(field: str, cell: Any) -> None:
    """For fields whose very wording matters."""
    if isinstance(cell, Formatted):
        raise ValueError(
            f"{field}: the cell holds {cell} as a date or a formatted number, which may not be what was typed; "
            "format it as Text and type it again"
        )


def read_workbook(file: LocalFile, key_columns: Collection[str], skip_unnamed: bool) -> Iterator[tuple[str, Cells]]:
    """The rows of the one sheet whose header has one of the `key_columns`."""
    values, formulas = _open(file)
    found = {
        sheet.title: header_row
        for sheet in values.worksheets
        if (header_row := _header_row(sheet, key_columns)) is not None
    }
    if not found:
        raise no_header(file.name, key_columns)
    if len(found) > 1:
        raise InputError(f"{file.name}: the sheets {' and '.join(map(repr, found))} each have rows to read; keep one")
    title, header_row = found.popitem()
    return named_rows(file.name, _grid(file.name, values[title], formulas[title], header_row), skip_unnamed)


def first_cells(file: LocalFile) -> list[str]:
    """The text in the first row of the workbook that has any."""
    rows = (row for sheet in _open(file)[0].worksheets for row in sheet.values)
    return next(filter(None, ([value for value in row if isinstance(value, str)] for row in rows)), [])


def _open(file: LocalFile) -> tuple[Any, Any]:
    from openpyxl import load_workbook  # slow to import

    try:
        with file.path.open("rb") as content, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in ZipFile(content).infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(f"{file.name} is {over(MAX_WORKBOOK_BYTES)} when unpacked; save it as CSV")
            return load_workbook(content, data_only=True), load_workbook(content)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise
        raise InputError(f"{file.name} is not a readable .xlsx workbook: {error}") from error


def _header_row(sheet: Any, key_columns: Collection[str]) -> int | None:
    for number, row in enumerate(islice(sheet.values, HEADER_WITHIN_ROWS), 1):
        if is_header((value for value in row if isinstance(value, str)), key_columns):
            return number
    return None


def _grid(name: str, sheet: Any, formulas: Any, header_row: int) -> Iterator[tuple[str, list[str]]]:
    # Only the first cell of a merged range has its value, which is meant for every row that the range spans.
    merged = {
        (row, area.min_col): sheet.cell(area.min_row, area.min_col)
        for area in sheet.merged_cells.ranges
        if area.min_row > header_row
        for row in range(area.min_row, area.max_row + 1)
    }
    for number, row in enumerate(sheet.iter_rows(min_row=header_row), header_row):
        cells = [merged.get((number, cell.column), cell) for cell in row]
        for cell in cells:
            if cell.data_type == "e":
                raise InputError(f"{name}, cell {cell.coordinate}: holds the error {cell.value}")
            if cell.value is None and cell.data_type == "n" and formulas.cell(cell.row, cell.column).data_type == "f":
                raise InputError(
                    f"{name}, cell {cell.coordinate}: its formula has no saved value; open the workbook and save it again"
                )
        yield f"row {number}", [_text(cell.value, cell.number_format) for cell in cells]


def _text(value: Any, number_format: str) -> str:
    match value:
        case None:
            return ""
        case str():
            from openpyxl.utils.escape import unescape

            return unescape(value)
        case bool():
            return str(value).upper()
        case int() | float():
            text = f"{value:.15g}"  # a spreadsheet keeps 15 digits
            as_shown = number_format in ("General", "@") or (number_format == "0" and value == int(value))
            return text if as_shown and "e" not in text else Formatted(value)
        case datetime() if value.time() == time():
            return Formatted(value.date())
        case date() | time():
            return Formatted(value.isoformat())
    return Formatted(value)
