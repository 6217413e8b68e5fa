"""Reading production events. An ingest stores only ids that are new, so each event is in the store once."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from ..schemas.tables.table import Table
from ..schemas.tables.traffic import EVENTS, INGESTS, TRAFFIC_TEXT
from .store import Store, partition_values
from .workspace import Workspace, sql_text


def attach_events(space: Workspace, view: str, start: datetime | None = None, end: datetime | None = None) -> None:
    """Make a view of the events with `start <= timestamp < end`, each once, with the columns of the view `traffic`."""
    attach_keys(space, f"{view}_files", EVENTS, _finished(space, EVENTS, start, end))
    bounds = [
        f"timestamp {sign} {sql_text(time.isoformat())}::TIMESTAMPTZ"
        for sign, time in ((">=", start), ("<", end))
        if time
    ]
    space.run(f"CREATE OR REPLACE TEMP VIEW {view} AS FROM {view}_files WHERE {' AND '.join(bounds) or 'true'}")


def attach_text(space: Workspace, view: str, start: datetime | None = None, end: datetime | None = None) -> None:
    """Make a view of those events' kept text: `id, question, context, answer, ingest_id, day, expires_on`.

    Text that has expired is left out, whether or not it has been removed yet.
    """
    keys = [key for key in _finished(space, TRAFFIC_TEXT, start, end) if not has_expired(key)]
    attach_keys(space, f"{view}_files", TRAFFIC_TEXT, keys)
    attach_events(space, f"{view}_events", start, end)
    space.run(f"CREATE OR REPLACE TEMP VIEW {view} AS FROM {view}_files SEMI JOIN {view}_events USING (id)")


def attach_keys(space: Workspace, view: str, table: Table, keys: list[str]) -> None:
    """Make a view of some of a table's files, with the partition columns last."""
    if not keys:
        space.attach_rows(view, table.full_schema.empty_table().select([*table.arrow_schema.names, *table.partitions]))
        return
    space.run(f"DROP VIEW IF EXISTS {view}")
    space.attach_files(f"{view}_read", space.local_paths(keys), origin=True, table=table)
    partitions = "".join(f", regexp_extract(origin, '.*/{name}=([^/]*)/', 1) AS {name}" for name in table.partitions)
    space.run(f"CREATE TEMP VIEW {view} AS SELECT * EXCLUDE (origin){partitions} FROM {view}_read")


def ingests(store: Store) -> list[dict[str, Any]]:
    """The markers, oldest first."""
    return store.read_rows(INGESTS)


def ingests_since(store: Store, ids: Iterable[str], keys: list[str]) -> list[dict[str, Any]]:
    """The markers at `keys` from the earliest of those ingests on, so that a look at today reads none of last year's."""
    missing, markers = set(ids), []
    for key in takewhile(lambda _: missing, reversed(keys)):
        if marker := read_marker(store, key):
            missing.discard(marker["ingest_id"])
            markers.append(marker)
    return markers[::-1]


def read_marker(store: Store, key: str) -> dict[str, Any] | None:
    return next(iter(store.read_file(INGESTS, key)), None)


def ingest_of(key: str) -> str:
    return PurePosixPath(key).stem


def has_expired(key: str) -> bool:
    """Whether a file under the private prefix is past its time."""
    return partition_values(key)["expires_on"] <= _day(datetime.now(UTC))


def _finished(space: Workspace, table: Table, start: datetime | None, end: datetime | None) -> list[str]:
    # Markers are written last, and so are listed first.
    markers = space.store.keys(INGESTS)
    first, last = _day(start) if start else "0", _day(end) if end else "a"
    keys = [key for key in space.store.keys(table) if first <= partition_values(key)["day"] <= last]
    finished = {row["ingest_id"] for row in ingests_since(space.store, map(ingest_of, keys), markers)}
    return [key for key in keys if ingest_of(key) in finished]


def _day(time: datetime) -> str:
    return time.astimezone(UTC).date().isoformat()
