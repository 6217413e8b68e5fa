"""CSV and TSV files as people save them, and what they share with workbooks. Every cell is text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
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
    for place, cells in grid:
        if cells == titles:  # two files, joined
            continue
        row = Cells()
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
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    line, columns = above + 1, 0
    first_of_width: dict[int, int] = {}
    try:
        for cells in reader:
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
