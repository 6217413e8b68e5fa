"""Removing the events of days long past."""

from typing import NamedTuple

import pyarrow.compute as pc

from ...schemas.tables.datasets import CASES
from ...schemas.tables.traffic import EVENT_IDS, EVENTS, EXPIRIES, LEFT_OUT
from ...store.store import Store, partition_values
from ...store.traffic import ingest_of
from ...store.traffic_log import MACROS, case_id_of
from ...store.workspace import Workspace
from .removing import remove_where


class OldEvents(NamedTuple):
    key: str
    going: int
    staying: list[str]
    """The ids of those that have become cases. Erasure finds a person's cases through them."""


def old_events(store: Store, last_day: str) -> list[OldEvents]:
    """For each file that has some to remove."""
    if not (keys := [key for key in store.keys(EVENTS) if partition_values(key)["day"] <= last_day]):
        return []
    with Workspace(store) as space:
        space.run(MACROS)
        space.attach("cases", CASES)
        paths = space.local_paths(keys)
        space.attach_files("events", paths, origin=True, table=EVENTS)
        found = space.run(
            """
            SELECT origin, count(*) FILTER (case_id IS NULL) AS going, list(id) FILTER (case_id IS NOT NULL)
            FROM events LEFT JOIN (SELECT DISTINCT case_id FROM cases WHERE starts_with(case_id, $start))
                ON case_id = case_id_of(id_hash(id))
            GROUP BY origin HAVING going > 0
            """,
            start=case_id_of(""),
        )
    key_of = {str(path): key for path, key in zip(paths, keys, strict=True)}
    return [OldEvents(key_of[origin], going, staying or []) for origin, going, staying in found]


def remove_old_events(store: Store, files: list[OldEvents]) -> None:
    """The day is recorded first, so that no canary is promoted on what is left of its window."""
    if not files:
        return
    through = max(partition_values(file.key)["day"] for file in files)
    store.write_rows(EXPIRIES, [{"through": through}], through)
    store.backend.delete([key for key in store.keys(EXPIRIES) if ingest_of(key) < through])
    store.backend.delete([key for key in store.keys(LEFT_OUT) if partition_values(key)["day"] <= through])
    store.backend.delete([file.key for file in files if not file.staying])
    for file in files:
        if file.staying:
            remove_where(store, file.key, "id", ~pc.field("id").isin(file.staying))
    for key in store.keys(EVENT_IDS):
        # Even an empty file says that its ingests are indexed.
        remove_where(store, key, "day", pc.field("day") <= through, keep_file=True)
