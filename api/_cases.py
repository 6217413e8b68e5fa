"""Cases that a program holds, handed to the readers that a file would meet."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import PydanticSerializationError, to_json

from ..schemas.errors import InputError
from ._arguments import ArrowStream, Cases


def location_of(cases: Cases, scratch: Path) -> str:
    if isinstance(cases, str | os.PathLike):
        return os.fspath(cases)
    if isinstance(cases, ArrowStream):
        return _as_parquet(cases, scratch / "cases.parquet")
    if isinstance(cases, Mapping | bytes) or not isinstance(cases, Iterable):
        raise InputError(f"cases: give a list of dicts, a table, a data frame or a path, not a {type(cases).__name__}")
    return _as_lines(cases, scratch / "cases.jsonl")


def _as_parquet(cases: ArrowStream, path: Path) -> str:
    try:
        table = pa.table(cases)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"cases: {error}; give each column one type, or pass a list of dicts") from error
    # What pandas calls an index that has no name.
    pq.write_table(table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")]), path)
    return str(path)


def _as_lines(cases: Iterable[Mapping[str, Any]], path: Path) -> str:
    with path.open("wb") as file:
        for number, case in enumerate(cases, 1):
            if not isinstance(case, Mapping):
                raise InputError(f"cases, item {number}: should be a dict, not a {type(case).__name__}")
            try:
                # A data frame's empty cell comes as NaN.
                given = {key: value for key, value in case.items() if not (isinstance(value, float) and value != value)}
                file.write(to_json(given, fallback=_as_list) + b"\n")
            except PydanticSerializationError as error:
                raise InputError(f"cases, item {number}: {error}") from error
    return str(path)


def _as_list(value: Any) -> Any:
    """NumPy's arrays and scalars."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} is not JSON")
    return value.tolist()
