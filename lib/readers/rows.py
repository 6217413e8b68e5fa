"""The rows of a JSONL, JSON, YAML, CSV, Excel or Parquet file, each with its place in the file."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.errors import InputError
from ...schemas.sources import FILE_ENDINGS
from .documents import parse_json, parse_yaml
from .files import LocalFile
from .limits import MAX_JSON_FILE_BYTES, MAX_YAML_FILE_BYTES
from .sheets import read_sheet
from .workbooks import read_workbook

Rows = Iterator[tuple[str, dict[str, Any]]]
Unpack = Callable[[dict[str, Any]], Iterator[tuple[str, Any]]]
"""Finds the rows in a document that is one object rather than a list."""


class Unreadable(dict[str, Any]):
    """Stands where a row should be."""


def read_rows(
    file: LocalFile,
    format: str | None = None,
    key_column: str | Sequence[str] = "id",
    unpack: Unpack | None = None,
    keep_repeated_keys: bool = False,
    skip_unnamed: bool = False,
    mark_unreadable: bool = False,
    rows_at: Callable[[Any], list[Any]] | None = None,
) -> Rows:
    """`key_column` is one that every row has, or a choice of them; it tells a sheet's header from a title above it.

    With `keep_repeated_keys`, a JSON object that repeats a key comes as a `Repeating`, for the caller to judge.
    With `skip_unnamed`, a cell under a blank header is left out with a warning, and does not refuse the file.
    With `mark_unreadable`, neither does a line or an item that is no JSON object: it comes as an `Unreadable`.
    `rows_at` finds the rows in a JSON or YAML document of any shape.
    """
    key_columns = [key_column] if isinstance(key_column, str) else key_column
    match format or FILE_ENDINGS.get(file.ending):
        case "jsonl":
            rows = _lines(file, keep_repeated_keys, mark_unreadable)
        case "json" | "yaml" as syntax:
            rows = _items(file, syntax, unpack, keep_repeated_keys, rows_at)
        case "csv":
            rows = read_sheet(file, key_columns, skip_unnamed)
        case "xlsx":
            rows = read_workbook(file, key_columns, skip_unnamed)
        case "parquet":
            rows = _parquet(file)
        case _:
            raise InputError(
                f"{file.name}: unknown kind of file; end its name in {', '.join(FILE_ENDINGS)} or set 'format'"
            )
    for place, row in rows:
        if isinstance(row, dict):
            yield place, row
        elif mark_unreadable:
            yield place, Unreadable()
        else:
            raise InputError(f"{file.name}, {place}: a row must be an object with named fields")


def _lines(file: LocalFile, keep_repeated_keys: bool, mark_unreadable: bool) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(file.lines(), 1):
        if not line.isspace():
            place = f"line {number}"
            try:
                yield place, parse_json(line, f"{file.name}, {place}", keep_repeated_keys)
            except InputError:
                if not mark_unreadable:
                    raise
                yield place, None


def _items(
    file: LocalFile,
    syntax: str,
    unpack: Unpack | None,
    keep_repeated_keys: bool,
    rows_at: Callable[[Any], list[Any]] | None,
) -> Iterator[tuple[str, Any]]:
    limit = MAX_YAML_FILE_BYTES if syntax == "yaml" else MAX_JSON_FILE_BYTES
    content = file.whole(limit, f"{syntax.upper()}; write it as JSONL, one row a line")
    if not content.strip():
        return
    if syntax == "yaml":
        document, root = parse_yaml(content, file.name)
    else:
        document, root = parse_json(content, file.name, keep_repeated_keys), None
    if rows_at:
        document, root = rows_at(document), None
    if isinstance(document, list):
        for index, item in enumerate(document):
            yield (f"line {root.value[index].start_mark.line + 1}" if root else f"item {index + 1}"), item
    elif isinstance(document, dict) and unpack:
        yield from unpack(document)
    elif document is not None:
        raise InputError(f"{file.name}: expected a list of rows")


def _parquet(file: LocalFile) -> Iterator[tuple[str, Any]]:
    try:
        parquet = pq.ParquetFile(file.path)
        names = parquet.schema_arrow.names
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"{file.name}: two columns are named '{repeated[0]}'")
        batches = parquet.iter_batches(2_000, columns=[name for name in names if not name.startswith("__index_level_")])
        rows = (row for batch in batches for row in _in_microseconds(batch).to_pylist(maps_as_pydicts="strict"))
        for number, row in enumerate(rows, 1):
            # Parquet cannot leave a field out of one row, so there a null or pandas' NaN stands for an absent one.
            yield f"row {number}", {name: value for name, value in row.items() if value is not None and value == value}
    except (pa.ArrowException, OSError, KeyError, ValueError) as error:
        raise InputError(f"{file.name} is not a readable Parquet file: {error}") from error


def _in_microseconds(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Python's times stop at microseconds, and pandas and Spark write nanoseconds."""
    for index, field in enumerate(batch.schema):
        if pa.types.is_timestamp(field.type) and field.type.unit == "ns":
            batch = batch.set_column(
                index, field.name, batch[index].cast(pa.timestamp("us", field.type.tz), safe=False)
            )
    return batch
