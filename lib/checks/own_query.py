"""The `sql` check: a user's query, run in a database of its own that holds a copy of the outputs and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ...schemas.checks import Sql
from ...schemas.errors import InputError
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import OUTPUTS
from ...schemas.tables.table import FLAG, INTEGER, NUMBER, TEXT, TEXTS
from ...store.workspace import OFFLINE, Workspace, lock_down, sql_text
from ..readers.files import read_text

_OF_THE_CALL = ("case_id", "trial", "output", "latency_ms", "input_tokens", "output_tokens", "cost")
_OF_THE_CASE = (
    *("question", "messages", "context", "vars", "scope", "expected", "answers", "relevant_ids", "judgments"),
    *(
        "required_facts",
        "forbidden_claims",
        "allowed_ids",
        "policy_version",
        "category",
        "language",
        "tags",
        "case_group",
    ),
)
COLUMNS = pa.schema(
    [
        *map(OUTPUTS.arrow_schema.field, _OF_THE_CALL),
        *{"value": TEXT, "answer": TEXT, "citations": TEXTS, "retrieved": TEXTS}.items(),
        *{"abstained": FLAG, "behavior": TEXT, "expected_behavior": TEXT}.items(),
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


class OwnQuery:
    """A query that is known to parse, to bind and to give the right columns."""

    def __init__(self, check: Sql) -> None:
        self._check = check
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
        elif repeated := [name for name in _VERDICT_TYPES if self._columns.count(name) > 1]:
            problem = f"gives {repeated[0]} twice"
        # A cast would turn NaN, or any other number but 0, into a pass.
        elif mistyped := [name for name in ("passed", "applies") if types.get(name, "BOOLEAN") != "BOOLEAN"]:
            problem = f"should give true or false as {mistyped[0]}, but gives {types[mistyped[0]]}"
        elif self._check.min is not None and "score" not in types:
            problem = f"gives no score for the 'min' of the check '{self._check.name}'"
        if problem:
            raise InputError(f"{self._check.file}: the query {problem}")

    def run(self, space: Workspace) -> dict[str, Any]:
        """Make the view `own_verdicts` from the view `subject`. Returns the parameters of the check's SQL."""
        shown, verdicts = (space.folder / f"{name}-{self._check.name}.parquet" for name in ("shown", "verdicts"))
        space.run(
            f"COPY (SELECT {', '.join(COLUMNS.names)} FROM subject) TO {sql_text(str(shown))} (ROW_GROUP_SIZE 20000)"
        )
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
        space.attach_files("own_verdicts", [verdicts])
        return {"trouble": trouble, "gives_passed": "passed" in self._columns, "gives_score": "score" in self._columns}

    @contextmanager
    def _sandbox(self, outputs: pa.Table | ds.Dataset, memory: str) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(config={**OFFLINE, "memory_limit": memory, "threads": 2}) as db:
            # Arrow reads the file, since DuckDB's own permission to read one also lets a query write there.
            db.register("outputs", outputs)
            db.execute("SET enable_progress_bar = false")
            db.execute(f"SET max_execution_time = {max(1, round(self._check.timeout_s * 1000))}")
            lock_down(db)
            yield db
