"""The order of changes to the traffic. Each takes the next number, and only one writer can take a number."""

import hashlib
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

from ..schemas.tables import all_tables
from ..schemas.tables.table import Table
from ..schemas.tables.traffic import EVENTS, EXPIRIES, INGESTS, PRIVATE_PREFIX
from .damage import damaged
from .store import Store, partition_prefix
from .traffic import ingest_of, read_marker

HASHED = "sha256:"
MACROS = f"""
    CREATE OR REPLACE TEMP MACRO id_hash(id) AS
        CASE WHEN starts_with(id, '{HASHED}') THEN id[{len(HASHED) + 1}:] ELSE left(sha256(id), 32) END;
    CREATE OR REPLACE TEMP MACRO case_id_of(hashed_id) AS 'traffic-' || hashed_id[:16];
    CREATE OR REPLACE TEMP MACRO person_of(user_hash) AS left(sha256('erased:' || user_hash), 32)
"""

_STAMP = "%Y%m%dT%H%M%S"
_ABANDONED_AFTER = timedelta(days=1)


def id_hash(id: str) -> str:
    """The same for an event's id whether that was stored as it came or hashed. `MACROS` has it in SQL."""
    return id.removeprefix(HASHED) if id.startswith(HASHED) else hashlib.sha256(id.encode()).hexdigest()[:32]


def case_id_of(hashed_id: str) -> str:
    """The id of the case that is made from an event, by which erasure finds it in any dataset version. `MACROS` has it too."""
    return f"traffic-{hashed_id[:16]}"


def new_ingest_id() -> str:
    return f"{datetime.now(UTC):{_STAMP}}-{uuid4().hex[:12]}"


def is_long_past(ingest_id: str) -> bool:
    """Whether an ingest without a marker can no longer be under way."""
    return ingest_id < f"{datetime.now(UTC) - _ABANDONED_AFTER:{_STAMP}}"


def next_number(store: Store) -> int:
    return max((int(ingest_of(key)) for key in store.keys(INGESTS)), default=0) + 1


def commit(store: Store, number: int, ingest_id: str, key_id: str | None, fields: dict[str, Any] | None = None) -> bool:
    """Write the marker. False if another change took the number, so that what was read before is out of date."""
    marker = {"ingest_id": ingest_id, "ingested_at": datetime.now(UTC), "key_id": key_id}
    marker |= {"events": 0, "repeats": 0, "rejected": 0} | (fields or {})
    if store.write_rows(INGESTS, [marker], f"{number:09}"):
        return True
    # S3 also refuses the retry of a write whose first answer was lost.
    return (marker_of(store, number) or {}).get("ingest_id") == ingest_id


def marker_of(store: Store, number: int) -> dict[str, Any] | None:
    return read_marker(store, f"{INGESTS.prefix}/{number:09}.parquet")


def expired_through(store: Store) -> str:
    """The last day whose events retention has removed, or nothing."""
    return max((row["through"] for row in store.read_rows(EXPIRIES)), default="")


def refuse_missing_events(store: Store, start: datetime, end: datetime) -> None:
    """A file of that period's events that was deleted from under its marker may have held the failures."""
    markers, present, expired = store.keys(INGESTS), set(store.keys(EVENTS)), expired_through(store)
    for marker in filter(None, (read_marker(store, key) for key in reversed(markers))):
        if marker["ingested_at"] < start:
            break
        for day in marker["days"] or ():
            key = f"{partition_prefix(EVENTS, {'day': day})}{marker['ingest_id']}.parquet"
            if day > expired and f"{start:%Y-%m-%d}" <= day <= f"{end:%Y-%m-%d}" and key not in present:
                raise damaged(store.location, key, "missing")


def private_tables() -> list[Table]:
    return [table for table in all_tables() if table.prefix.startswith(PRIVATE_PREFIX)]
