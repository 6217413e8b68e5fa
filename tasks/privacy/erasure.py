"""Removing one person's events, and all that was kept or derived from their text."""

from collections import Counter
from datetime import UTC, datetime
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from ...lib.display.wording import count
from ...lib.redaction.policy import KEY_VARIABLE, UserKey
from ...schemas.errors import InputError, StoreError
from ...schemas.privacy import Erasure
from ...schemas.tables.table import Table
from ...schemas.tables.traffic import ERASURES, EVENTS
from ...store.store import Store
from ...store.traffic import ingests
from ...store.traffic_log import MACROS, commit, new_ingest_id, next_number, private_tables
from ...store.workspace import Workspace
from .removing import remove_where

_TRIES = 50


def erase_events(store: Store, user_id: str, dry_run: bool) -> tuple[Erasure, list[str]]:
    """Also returns the hashed ids of all of the person's events, those of earlier erasures included."""
    key = UserKey()
    notes = _check_key(store, key)
    user_hash = key.hash(user_id.strip())
    with Workspace(store) as space:
        space.run(MACROS)
        person = space.value("SELECT person_of($hash)", hash=user_hash)
        _attach(space, "events", EVENTS)
        found = space.run("SELECT DISTINCT id, id_hash(id) FROM events WHERE user_hash = $hash", hash=user_hash)
        hashes = {hashed for _, hashed in found}
        hashes |= {hashed for row in store.read_rows(ERASURES) if row["person"] == person for hashed in row["events"]}
        if dry_run:
            rows = Counter[str]()
            for table in (EVENTS, *private_tables()):
                _attach(space, "found", table)
                query = "SELECT count(*) FROM found WHERE id IN (SELECT unnest($ids::TEXT[]))"
                rows[table.prefix] = space.value(query, ids=[id for id, _ in found])
            return Erasure(dry_run=True, rows=+rows, notes=notes), sorted(hashes)
    _announce(store, person, sorted(hashes), key)
    return Erasure(dry_run=False, rows=_sweep(store), notes=notes), sorted(hashes)


def _check_key(store: Store, key: UserKey) -> list[str]:
    if not key.id:
        raise InputError(f"Set {KEY_VARIABLE} to the key that the events were ingested with; only it can find a user")
    events = Counter[str | None]()
    for row in ingests(store):
        events[row["key_id"]] += row["events"]
    keyless, ours = events.pop(None, 0), events.pop(key.id, 0)
    if events.total() and not ours:
        raise InputError(
            f"{KEY_VARIABLE} is not the key that this store's events were ingested with; nothing was erased"
        )
    notes = {
        "ingested under another key; erase again with that key": events.total(),
        "ingested without a key, so that nobody can tell whose they are": keyless,
    }
    return [f"Not searched: {count(number, 'event')} {why}." for why, number in notes.items() if number]


def _announce(store: Store, person: str, hashes: list[str], key: UserKey) -> None:
    """Record the erasure, then take a number, which makes an ingest under way look again before it finishes."""
    store.write_rows(ERASURES, [{"erased_at": datetime.now(UTC), "person": person, "events": hashes}], uuid4().hex)
    if not any(commit(store, next_number(store), new_ingest_id(), key.id) for _ in range(_TRIES)):
        raise StoreError("Ingests keep finishing first, and the erasure is not complete; erase again")


def _sweep(store: Store) -> dict[str, int]:
    """Carry out every recorded erasure until none finds a row: two that write one file at once undo each other."""
    removed = Counter[str]()
    for _ in range(_TRIES):
        with Workspace(store) as space:
            space.run(MACROS)
            space.attach("erasures", ERASURES)
            _attach(space, "events", EVENTS)
            space.run("""
                CREATE TEMP TABLE doomed AS
                SELECT unnest(events) AS hashed FROM erasures
                UNION SELECT id_hash(id) FROM events JOIN erasures ON person = person_of(user_hash) WHERE timestamp <= erased_at
            """)
            # Events go last, since only they lead from a person to the text.
            swept = {table.prefix: _sweep_table(space, table) for table in (*private_tables(), EVENTS)}
        if not any(swept.values()):
            return +removed
        removed.update(swept)
    raise StoreError("The erased rows keep coming back, and the erasure is not complete; erase again")


def _sweep_table(space: Workspace, table: Table) -> int:
    keys = _attach(space, "found", table)
    hits = space.run("SELECT origin, list(DISTINCT id) FROM found WHERE id_hash(id) IN (FROM doomed) GROUP BY origin")
    return sum(
        # A file of events stays when it is empty, since its marker names it.
        remove_where(space.store, keys[origin], "id", pc.field("id").isin(ids), keep_file=table is EVENTS)
        for origin, ids in hits
    )


def _attach(space: Workspace, view: str, table: Table) -> dict[str, str]:
    """Make a view of all files, also those of ingests that never finished. Returns the key of each `origin`."""
    keys = space.store.keys(table)
    paths = space.local_paths(keys)
    space.run(f"DROP VIEW IF EXISTS {view}")
    if paths:
        space.attach_files(view, paths, origin=True, table=table)
    else:
        space.attach_rows(view, table.arrow_schema.append(pa.field("origin", pa.string())).empty_table())
    return {str(path): key for path, key in zip(paths, keys, strict=True)}
