"""CSV and TSV files as people save them, and what they share with workbooks. Every cell is text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice, tee
from types import MappingProxyType
from typing import Any

from ...schemas.errors import InputError, UnknownColumns
from ..display.progress import log
from .files import LocalFile
from .limits import MAX_ROW_BYTES

HEADER_WITHIN_ROWS = 20
_DELIMITERS = ",;\t|"
GROUPED = re.compile(r"\s*[1-9]\d{0,2}[.,]\d{3}\s*")
_QUOTE_IT = "put quotes around a cell that holds a delimiter"

csv.field_size_limit(MAX_ROW_BYTES)


class Cells(dict[str, Any]):
    """A row of a sheet, without its empty cells."""

    titles: Mapping[str, str] = MappingProxyType({})
    """Every column of the sheet, with its header as it was written."""


def row_like(row: dict[str, Any]) -> dict[str, Any]:
    """An empty row of the same kind, since text is read more freely in a cell."""
    return Cells() if isinstance(row, Cells) else {}


class MaybeThousands(str):
    """`1.200` in a file with semicolons, which is how spreadsheets save where a point groups thousands."""


def field_name(header: str) -> str:
    """`Relevant IDs`, `relevant-ids` and `relevantIds` all name `relevant_ids`."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", header.strip()).lower()


def is_header(cells: Iterable[str], key_columns: Collection[str]) -> bool:
    return not set(map(field_name, key_columns)).isdisjoint(map(field_name, cells))


def no_header(name: str, key_columns: Collection[str]) -> InputError:
    wanted = " or ".join(f"'{column}'" for column in key_columns)
    return UnknownColumns(f"{name}: none of the first {HEADER_WITHIN_ROWS} rows is a header with a column {wanted}")


def named_rows(name: str, grid: Iterator[tuple[str, list[str]]], skip_unnamed: bool) -> Iterator[tuple[str, Cells]]:
    """The rows of a grid that starts with its header."""
    place, titles = next(grid)
    header = [field_name(title) for title in titles]
    if repeated := [title for title in header if title and header.count(title) > 1]:
        raise InputError(f"{name}, {place}: two columns are named '{repeated[0]}'")
    written = {name: title.strip() for name, title in zip(header, titles, strict=True) if name}
    for place, cells in grid:
        if cells == titles:  # two files, joined
            continue
        row = Cells()
        row.titles = written
        for number, cell in enumerate(cells):
            if not cell or cell.isspace():
                continue
            if number < len(header) and header[number]:
                row[header[number]] = cell.replace("\r\n", "\n") if "\r" in cell else cell
            elif number == 0 and cell.isdigit():  # pandas numbers its rows under a blank header
                continue
            elif skip_unnamed and number < len(header):
                log.warning(
                    "%s, %s: cell %d has no header and is left out; the row may be damaged.", name, place, number + 1
                )
            else:
                raise InputError(f"{name}, {place}: cell {number + 1} has no header; name its column, or {_QUOTE_IT}")
        if row:
            yield place, row


def read_sheet(file: LocalFile, key_columns: Collection[str], skip_unnamed: bool) -> Iterator[tuple[str, Cells]]:
    """The rows below the header, which is the first line that has one of the `key_columns`."""
    lines = file.lines()
    top = list(islice(lines, HEADER_WITHIN_ROWS))
    for above, line in enumerate(top):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                if is_header(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []), key_columns):
                    break
        else:
            continue
        return named_rows(
            file.name,
            _grid(file.name, chain(top[above:], lines), above, delimiter, f"{delimiter} " in line),
            skip_unnamed,
        )
    if any(line.strip() for line in chain(top, lines)):
        raise no_header(file.name, key_columns)
    return iter(())


def _grid(name: str, lines: Iterator[str], above: int, delimiter: str, spaced: bool) -> Iterator[tuple[str, list[str]]]:
    lines, as_written = tee(lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    has_warned = False
    line, columns = above + 1, 0
    first_of_width: dict[int, int] = {}
    try:
        for cells in reader:
            spanned = list(islice(as_written, above + reader.line_num + 1 - line))
            if len(spanned) > 1 and (doubt := _rows_in_a_cell(f"{name}, line {line}", spanned, delimiter, columns)):
                if not has_warned:
                    log.warning("%s", doubt)
                has_warned = True
            if not columns:
                columns = len(cells)
            elif len(cells) not in first_of_width and any(map(str.strip, cells)):
                first_of_width[len(cells)] = line
                # A stray delimiter moves each later label one column on, even where only an empty cell falls off the end.
                if len(first_of_width) > 1 and (widest := max(first_of_width)) > columns:
                    raise InputError(
                        f"{name}, line {first_of_width[widest]}: {widest} cells under {columns} headers; {_QUOTE_IT}"
                    )
            if delimiter == ";":
                cells = [MaybeThousands(cell) if GROUPED.fullmatch(cell) else cell for cell in cells]
            yield f"line {line}", cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        hint = 'a quoted cell ends with ", and a " inside it is written ""'
        raise InputError(f"{name}, line {line}: {error}; {hint}") from error


def _rows_in_a_cell(place: str, spanned: list[str], delimiter: str, columns: int) -> str | None:
    """A quote that was meant as text opens a cell, which runs on to the next one and takes the rows between with it."""
    lines = [line for line in spanned if line.strip()]
    are_whole = all(line.count(delimiter) == columns - 1 and line[0] != delimiter for line in lines)
    # Prose has commas, but hardly a tab in mid-line.
    have_tabs = delimiter == "\t" and all("\t" in line.strip() for line in lines)
    if not (are_whole or have_tabs):
        return None
    doubt = (
        f'{place}: a " opens a cell that runs over {len(spanned)} lines, each of which looks like a row. '
        'If the " is part of the text, put quotes around the cell and write each " inside it as ""'
    )
    if are_whole and delimiter == "\t":
        raise InputError(f"{doubt}; if it is one cell, save the file with commas")
    return f"{doubt}."
