"""A stored table: one definition gives its Arrow schema, its Pandera schema and its description."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, get_args

import pyarrow as pa

from ..errors import StoreError

if TYPE_CHECKING:
    from pandera.pyarrow import DataFrameSchema

TEXT = pa.string()
TEXTS = pa.list_(TEXT)
INTEGER = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
TIME = pa.timestamp("us", "UTC")

# It imports its engines as it validates, and fails when two threads, such as a Dask worker's, do so at once.
_ONE_THREAD_IN_PANDERA = Lock()


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str
    nullable: bool = False
    """A column that a released table gains must be, since older files read it as null."""
    one_of: Any = None
    """A `Literal` of the allowed values."""
    at_least: float | None = None


@dataclass(frozen=True)
class Table:
    prefix: str
    partitions: tuple[str, ...]
    """Hive partitions, outermost first. Their values are in the key, not in the file."""
    columns: tuple[Column, ...]

    @property
    def name(self) -> str:
        return self.prefix.replace("/", "_")

    @cached_property
    def arrow_schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    @cached_property
    def partition_schema(self) -> pa.Schema:
        return pa.schema([(name, TEXT) for name in self.partitions])

    @cached_property
    def full_schema(self) -> pa.Schema:
        return pa.schema([*self.partition_schema, *self.arrow_schema])

    @cached_property
    def pandera_schema(self) -> DataFrameSchema:
        # Imported here so that commands which only read do not pay for it.
        import pandera.pyarrow as pandera

        def guard(column: Column) -> pandera.Column:
            checks = []
            if column.one_of:
                checks.append(pandera.Check.isin(get_args(column.one_of), error=f"{column.name} is an allowed value"))
            if column.at_least is not None:
                checks.append(pandera.Check.ge(column.at_least, error=f"{column.name} >= {column.at_least}"))
            # The cast in `validated` has settled the type. Pandera's own check of it retries two failed imports a column.
            return pandera.Column(checks=checks, nullable=column.nullable)

        return pandera.DataFrameSchema({column.name: guard(column) for column in self.columns}, strict=True)

    def conformed(self, rows: pa.Table) -> pa.Table:
        """The rows with this table's columns and types. A nullable column that they lack is null."""
        if rows.schema == self.arrow_schema:
            return rows
        present = set(rows.column_names)
        for column in self.columns:
            if column.nullable and column.name not in present:
                rows = rows.append_column(column.name, pa.nulls(len(rows), column.type))
        return rows.select(self.arrow_schema.names).cast(self.arrow_schema)

    def validated(self, rows: pa.Table) -> pa.Table:
        """The rows with this table's columns and types, once Pandera has accepted them."""
        with _ONE_THREAD_IN_PANDERA:
            from pandera.errors import SchemaError

            try:
                rows = self.conformed(rows)
                self.pandera_schema.validate(rows)
            except (SchemaError, KeyError, pa.ArrowInvalid) as error:
                raise StoreError(f"Refused to write rows that do not fit the table '{self.prefix}': {error}") from error
        return rows
