"""A scratch DuckDB database in which a step works on stored tables."""

import glob
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import duckdb
import pyarrow as pa

from ..schemas.errors import StoreError
from ..schemas.tables.table import FLAG, INTEGER, NUMBER, TEXT, TIME, Table
from .ahead import Scratch, take
from .outcomes import OUTCOME_MACRO
from .store import Store

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_BATCH_ROWS = 50_000
_SQL_TYPES = {TEXT: "VARCHAR", INTEGER: "BIGINT", NUMBER: "DOUBLE", FLAG: "BOOLEAN", TIME: "TIMESTAMPTZ"}


def sql_text(text: str) -> str:
    """A SQL string literal, for the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def sql_type(type: pa.DataType) -> str:
    if pa.types.is_list(type):
        return f"{sql_type(type.value_type)}[]"
    if pa.types.is_struct(type):
        return "STRUCT({})".format(", ".join(f'"{field.name}" {sql_type(field.type)}' for field in type))
    return _SQL_TYPES[type]


def schema_option(table: Table) -> str:
    """Makes `read_parquet` give today's columns, whichever of them a file has, without opening every file first."""
    columns = (
        f"'{column.name}': {{name: '{column.name}', type: '{sql_type(column.type)}', default_value: NULL}}"
        for column in table.columns
    )
    return f"schema = MAP {{{', '.join(columns)}}}"


def lock_down(db: duckdb.DuckDBPyConnection) -> None:
    """Leave a connection what has been registered with it, and no file, network or setting."""
    db.execute("""
        SET TimeZone = 'UTC'; SET temp_directory = ''; SET python_enable_replacements = false;
        SET enable_external_access = false; SET lock_configuration = true
    """)


def _open_scratch() -> Scratch:
    scratch = TemporaryDirectory(prefix="passline-")
    return scratch, duckdb.connect(
        config={
            **OFFLINE,
            "temp_directory": str(Path(scratch.name, "spill")),
            "memory_limit": os.environ.get("PASSLINE_MEMORY_LIMIT", "600MB"),
            # Each thread needs buffers of its own, and more than these do not fit the default limit.
            "threads": min(os.cpu_count() or 1, 4),
            "preserve_insertion_order": False,
            "python_enable_replacements": False,
        }
    )


class Workspace:
    """Work that outgrows the memory limit spills to a temporary folder, which is removed on exit."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._scratch, self.db = take(_open_scratch)
        self.folder = Path(self._scratch.name)
        self.run(f"SET enable_progress_bar = false; SET TimeZone = 'UTC'; {OUTCOME_MACRO}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.db.close()
        self._scratch.cleanup()
        if isinstance(error, duckdb.OutOfMemoryException):
            cause = str(error).splitlines()[0]
            raise StoreError(f"{cause}\nRaise PASSLINE_MEMORY_LIMIT, or free space in {self.folder.parent}.") from error
        if isinstance(error, duckdb.IOException):
            raise StoreError(f"A stored or temporary file failed: {error}") from error

    def attach(self, view: str, table: Table, **partition: str) -> None:
        """Make a view of a stored table's files. It has no partition columns."""
        if paths := self.local_paths(self.store.keys(table, **partition)):
            self.attach_files(view, paths, table=table)
        else:
            self.attach_rows(view, table.arrow_schema.empty_table())

    def local_paths(self, keys: list[str]) -> list[Path]:
        return self.store.backend.local_paths(keys, self.folder / "store")

    def attach_files(self, view: str, paths: list[Path], origin: bool = False, table: Table | None = None) -> None:
        """The view has the columns of `table`, else of all the files; one that a file lacks is null.

        With `origin`, a column of that name tells each row's file.
        """
        files = ", ".join(sql_text(glob.escape(str(path))) for path in paths)
        columns = schema_option(table) if table else "union_by_name = true"
        options = f"{columns}, hive_partitioning = false" + (", filename = 'origin'" if origin else "")
        self.run(f"CREATE OR REPLACE TEMP VIEW {view} AS FROM read_parquet([{files}], {options})")

    def attach_rows(self, view: str, rows: pa.Table) -> None:
        self.run(f"DROP VIEW IF EXISTS {view}")
        self.db.register(view, rows)

    def run(self, sql: str, /, **parameters: Any) -> list[tuple[Any, ...]]:
        """Execute SQL with those of the parameters that it names, and return any rows."""
        return self.db.execute(sql, _named_in(sql, parameters)).fetchall()

    def rows(self, sql: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return self.db.sql(sql, params=_named_in(sql, parameters)).to_arrow_table().to_pylist()

    def value(self, sql: str, /, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, **parameters)
        return rows[0][0] if rows else None

    def batches(self, sql: str, /, **parameters: Any) -> Iterator[pa.RecordBatch]:
        """Stream a result. No other query can run in this workspace until it ends."""
        yield from self.db.sql(sql, params=_named_in(sql, parameters)).to_arrow_reader(_BATCH_ROWS)


def _named_in(sql: str, parameters: dict[str, Any]) -> dict[str, Any]:
    named = set(re.findall(r"\$(\w+)", re.sub(r"--.*", "", sql)))
    return {name: value for name, value in parameters.items() if name in named}


@cache
def sql_beside(module: str, name: str) -> str:
    """The text of `sql/NAME.sql` in the folder of a module's file."""
    return (Path(module).with_name("sql") / f"{name}.sql").read_text("utf-8")
