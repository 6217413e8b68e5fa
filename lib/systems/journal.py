"""Calls that are stored as they finish, so that none is paid for twice."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.errors import RunStopped
from ...schemas.systems import CalledSystem
from ...schemas.tables.runs import UNFINISHED_OUTPUTS
from ...schemas.tables.table import Table
from ...store.workspace import Workspace, sql_text
from ..display.progress import progress
from ..suites.resolving import ResolvedSystem
from .dispatch import Dispatcher

_FLUSH_EVERY_S = 1
_HOLD_CALLS_AFTER_S = 3
"""While the store does not take rows, new calls would only buy answers that may be lost."""


@dataclass(frozen=True)
class Shard:
    """One of `count` parts of the calls, with its part of the limits."""

    index: int = 0
    count: int = 1

    def limits(self, settings: CalledSystem) -> CalledSystem:
        rate = settings.requests_per_minute
        concurrency = len(range(self.index, settings.concurrency, self.count))
        return settings.model_copy(
            update={"concurrency": concurrency, "requests_per_minute": rate and rate / self.count}
        )


WHOLE = Shard()


def call_missing(
    space: Workspace,
    system: ResolvedSystem,
    key: dict[str, str],
    shard: Shard = WHOLE,
    spent_before: float = 0,
    journal: Table = UNFINISHED_OUTPUTS,
    has_answered: bool = False,
    planned: str = "planned",
) -> None:
    """Make the planned calls that the journal under `key` lacks. `has_answered` is for a system known to work.

    `planned` names a view with one row a call: `case_id`, `trial`, `input_hash` and the sent fields.
    """
    assert isinstance(system.settings, CalledSystem)
    space.attach("journal", journal, **key)
    in_shard = "true" if shard.count == 1 else f"md5_number(case_id) % {shard.count:d} = {shard.index:d}"
    pending = space.folder / "pending.parquet"
    missing = space.value(f"""
        COPY (FROM {planned} ANTI JOIN journal USING (case_id, trial) WHERE {in_shard})
        TO {sql_text(str(pending))} (ROW_GROUP_SIZE 10000)
    """)
    if not missing:
        return
    answered, spent = space.rows("SELECT count(*) > 0 AS answered, coalesce(sum(cost), 0) AS spent FROM journal")[
        0
    ].values()
    max_cost = system.settings.max_cost
    budget = None if max_cost is None else (max_cost - spent_before - spent) / shard.count

    def save(rows: list[dict[str, Any]]) -> None:
        batch = pa.RecordBatch.from_struct_array(pa.array(rows, pa.struct(journal.arrow_schema)))
        space.store.write(journal, [batch], f"{time.time_ns()}-{uuid4().hex[:8]}", **key)

    known = (
        space.rows(f"""
        FROM {planned} SEMI JOIN (SELECT case_id, trial FROM journal WHERE status = 'ok' LIMIT 1) USING (case_id, trial)
    """)
        if answered
        else []
    )
    settings = shard.limits(system.settings)
    dispatcher = Dispatcher(settings, system.place, has_answered or answered, next(iter(known), None), budget)
    with pq.ParquetFile(pending, pre_buffer=False) as file, progress(f"Calling {system.name}", missing) as report:
        dispatcher.start(row for batch in file.iter_batches(500, use_threads=False) for row in batch.to_pylist())
        _store_until_done(dispatcher, save, report)
    if dispatcher.error:
        raise dispatcher.error
    if dispatcher.stop_cause:
        raise RunStopped(f"Stopped calling {system.name}: {dispatcher.stop_cause}")


def _store_until_done(
    dispatcher: Dispatcher, save: Callable[[list[dict[str, Any]]], None], report: Callable[[int], None]
) -> None:
    unsaved: list[dict[str, Any]] = []
    saved = 0

    def flush() -> None:
        nonlocal saved
        dispatcher.hold_after = time.monotonic() + _FLUSH_EVERY_S + _HOLD_CALLS_AFTER_S
        unsaved.extend(dispatcher.rows.popleft() for _ in range(len(dispatcher.rows)))
        if unsaved:
            save(unsaved)
            saved += len(unsaved)
            unsaved.clear()
        report(saved)

    try:
        while not dispatcher.done.wait(_FLUSH_EVERY_S):
            flush()
    except BaseException:
        # Ctrl-C, SIGTERM or a failing store: ask for nothing more, and try to keep what is on its way.
        dispatcher.interrupt()
        while not dispatcher.done.wait(_FLUSH_EVERY_S):
            flush()
        raise
    finally:
        flush()


def journalled(space: Workspace, planned: str, key: dict[str, str]) -> Iterator[pa.RecordBatch]:
    """The journal's rows, one a planned call. Where two processes made the same call, the first one stored counts."""
    paths = space.local_paths(space.store.keys(UNFINISHED_OUTPUTS, **key))
    if not paths:
        raise RunStopped("No call has been stored")
    space.attach_files("journal", paths, origin=True, table=UNFINISHED_OUTPUTS)
    space.run("""
        CREATE OR REPLACE TEMP TABLE repeated AS
        SELECT case_id, trial, min(origin) AS first FROM journal GROUP BY ALL HAVING count(*) > 1
    """)
    if missing := space.value(f"SELECT count(*) FROM {planned} ANTI JOIN journal USING (case_id, trial)"):
        raise RunStopped(f"{missing:,} calls have not been made")
    return space.batches("FROM journal LEFT JOIN repeated USING (case_id, trial) WHERE first IS NULL OR origin = first")
