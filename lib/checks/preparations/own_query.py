"""The `sql` check: a user's query, run in a database of its own that holds a copy of the outputs and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ....schemas.cases import SENT_FIELDS
from ....schemas.checks import Sql
from ....schemas.errors import InputError
from ....schemas.suite import Suite
from ....schemas.tables.datasets import CASES, LABEL_COLUMNS
from ....schemas.tables.runs import OUTPUTS, STEPS
from ....schemas.tables.table import FLAG, INTEGER, NUMBER, TEXT, TEXTS
from ....store.engines import OFFLINE
from ....store.relations import new_name
from ....store.workspace import lock_down, sql_text
from ...readers.files import read_text
from ..fingerprint import sql_meaning
from ..transcripts import STEP_LIST
from . import Occasion, Preparation, Prepared

_OF_THE_CALL = ("case_id", "trial", "output", "latency_ms", "input_tokens", "output_tokens", "cost")
_NOT_SHOWN = ("id", "behavior", "split", "critical", "labelled_by", "reviewed_by")
_OF_THE_CASE = [name for name in (*SENT_FIELDS, *(column.name for column in LABEL_COLUMNS)) if name not in _NOT_SHOWN]
_OF_A_CALL = ("turn", "step", "name", "arguments", "result")
COLUMNS = pa.schema(
    [
        *map(OUTPUTS.arrow_schema.field, _OF_THE_CALL),
        *{"value": TEXT, "answer": TEXT, "thinking_text": TEXT, "citations": TEXTS, "retrieved": TEXTS}.items(),
        *{"abstained": FLAG, "behavior": TEXT, "expected_behavior": TEXT}.items(),
        ("tool_calls", pa.list_(pa.struct(map(STEPS.arrow_schema.field, _OF_A_CALL)))),
        ("transcript", STEP_LIST),
        *map(CASES.arrow_schema.field, _OF_THE_CASE),
    ]
)
"""What the query sees as `outputs`."""

_VERDICTS = pa.schema(
    {"case_id": TEXT, "trial": INTEGER, "applies": FLAG, "passed": FLAG, "score": NUMBER, "reason": TEXT}
)
_VERDICT_TYPES = {
    "case_id": "VARCHAR",
    "trial": "BIGINT",
    "applies": "BOOLEAN",
    "passed": "BOOLEAN",
    "score": "DOUBLE",
    "reason": "VARCHAR",
}


class OwnQuery(Preparation):
    """A query that is known to parse, to bind and to give the right columns."""

    replaces = ("file",)
    reads = ", ".join(COLUMNS.names)

    def __init__(self, check: Sql, suite: Suite) -> None:
        super().__init__(check, suite)
        self.text = read_text(check.file)
        try:
            with self._sandbox(COLUMNS.empty_table(), "100MB") as db:
                statements = db.extract_statements(self.text)
                if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                    raise InputError(f"{check.file} should hold one SELECT statement and nothing else")
                relation = db.sql(self.text)
                self._columns = [name.lower() for name in relation.columns]
                self._check_columns(dict(zip(self._columns, map(str, relation.types), strict=True)))
        except duckdb.Error as error:
            raise InputError(f"{check.file}: {error}") from error

    def _check_columns(self, types: dict[str, str]) -> None:
        problem = None
        if not {"case_id", "trial"} <= types.keys() or not types.keys() & {"passed", "score"}:
            problem = f"should give case_id, trial, and passed or score, but gives {', '.join(types)}"
        elif misnamed := self._misnamed(types):
            problem = f"gives the unknown column '{misnamed[0]}'; did you mean '{misnamed[1]}'? If not, leave it out"
        elif repeated := [name for name in _VERDICT_TYPES if self._columns.count(name) > 1]:
            problem = f"gives {repeated[0]} twice"
        # A cast would turn NaN, or any other number but 0, into a pass.
        elif mistyped := [name for name in ("passed", "applies") if types.get(name, "BOOLEAN") != "BOOLEAN"]:
            problem = f"should give true or false as {mistyped[0]}, but gives {types[mistyped[0]]}"
        elif self.check.min is not None and "score" not in types:
            problem = f"gives no score for the 'min' of the check '{self.check.name}'"
        if problem:
            raise InputError(f"{self.check.file}: the query {problem}")

    def _unknown(self) -> list[str]:
        """A query may hand on the columns of `outputs`, as `SELECT *` does."""
        return [name for name in self._columns if name not in _VERDICT_TYPES and name not in COLUMNS.names]

    def _misnamed(self, types: dict[str, str]) -> tuple[str, str] | None:
        """An unknown column that may have been meant to decide, with the name that it would need."""
        absent = [name for name in _VERDICT_TYPES if name not in types]
        for name in self._unknown():
            if close := get_close_matches(name, absent, 1, 0.82):
                return name, close[0]
            if "passed" in absent and types[name] == "BOOLEAN":
                return name, "passed"
        return None

    def notes(self) -> list[str]:
        unknown = ", ".join(self._unknown())
        return [f"The query of the check {self.check.name} gives columns that have no effect: {unknown}."] * bool(
            unknown
        )

    def content(self) -> dict[str, Any]:
        return {"source": self.text}

    def identity(self) -> Any:
        return sql_meaning(self.text)

    def names(self) -> set[str]:
        return {token.strip('"').lower() for token in sql_meaning(self.text)}

    def why_it_cannot_fail(self) -> str | None:
        if "passed" in self._columns or self.check.min:
            return None
        return "its min is 0" if self.check.min == 0 else "its query gives only a score, and it has no min"

    def run(self, occasion: Occasion) -> Prepared:
        space, view = occasion.subjects.space, new_name("own_verdicts")
        shown, verdicts = (space.folder / f"{view}-{name}.parquet" for name in ("shown", "verdicts"))
        rows = f"SELECT {self.reads} FROM {occasion.subjects.graded}"
        space.run(f"COPY ({rows}) TO {sql_text(str(shown))} (ROW_GROUP_SIZE 20000)")
        memory = space.value("SELECT current_setting('memory_limit')")
        defaults = {"applies": "true"}
        columns = ", ".join(
            f"CAST({name if name in self._columns else defaults.get(name, 'NULL')} AS {type}) AS {name}"
            for name, type in _VERDICT_TYPES.items()
        )
        trouble = None
        try:
            with self._sandbox(ds.dataset(shown, schema=COLUMNS), memory) as db:
                db.execute(f"CREATE TABLE verdicts AS\n{self.text}")
                with pq.ParquetWriter(verdicts, _VERDICTS) as writer:
                    for batch in db.table("verdicts").project(columns).to_arrow_reader(50_000):
                        writer.write_batch(batch.cast(_VERDICTS))
        except duckdb.Error as error:
            trouble = str(error).partition("\n")[0]
            pq.write_table(_VERDICTS.empty_table(), verdicts)
        space.attach_files(view, [verdicts])
        gives = {f"gives_{name}": name in self._columns for name in ("passed", "score")}
        return Prepared({"own_verdicts": view}, gives | {"trouble": trouble})

    @contextmanager
    def _sandbox(self, outputs: pa.Table | ds.Dataset, memory: str) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(config={**OFFLINE, "memory_limit": memory, "threads": 2}) as db:
            # Arrow reads the file, since DuckDB's own permission to read one also lets a query write there.
            db.register("outputs", outputs)
            db.execute("SET enable_progress_bar = false")
            db.execute(f"SET max_execution_time = {max(1, round(self.check.timeout_s * 1000))}")
            lock_down(db)
            yield db


PREPARATION = OwnQuery
