"""Which file holds the event with an id, so that an ingest opens no stored event but those that it is sent again.

The index is derived from the ingests' markers and events, and what it lacks is read from them. Each of its files covers
a range of ingests and is named for it. They are merged like the digits of a binary counter, which keeps them few.
"""

from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ..schemas.tables.traffic import EVENT_IDS, EVENTS, INGESTS
from .relations import Relation, given_rows, new_name
from .store import Store, partition_values
from .traffic import attach_keys, ingest_of
from .traffic_log import marker_of
from .workspace import Workspace

Marker = dict[str, Any]

_MOST_MERGED = 1024
"""Ingests in one file, which bounds what a merge rewrites."""
_ID_KEY = "('0x' || left(md5(id_hash(id)), 15))::BIGINT"


class Part(NamedTuple):
    first: int
    last: int
    key: str


def update_index(space: Workspace) -> list[Part]:
    """Index the ingests that have finished since, and return the files that cover all. The workspace needs `MACROS`."""
    store = space.store
    parts = [_part(key) for key in store.keys(EVENT_IDS)]
    cover = _cover(parts)
    indexed = next_after(cover) - 1
    if not (markers := _markers_after(store, indexed)):
        return cover
    last = max(markers)
    kept = [part for part in cover if part.last <= last - min(last & -last, _MOST_MERGED)]
    added = _rows_of(space, markers)
    merged = _attach(space, cover[len(kept) :])
    name = f"{next_after(kept):09}-{last:09}"
    store.write(EVENT_IDS, space.batches(f"FROM {merged} UNION ALL {added}"), name)
    cover = [*kept, _part(f"{EVENT_IDS.prefix}/{name}.parquet")]
    store.backend.delete([part.key for part in parts if part.last <= last and part not in cover])
    return cover


def next_after(cover: list[Part]) -> int:
    """The number of the first ingest that these files do not cover."""
    return cover[-1].last + 1 if cover else 1


def attach_namesakes(space: Workspace, view: str, cover: list[Part], sought: Relation) -> list[Marker]:
    """Make a view of the files that hold an event with an `id` of `sought`, and return their ingests' markers."""
    hits = space.run(f"""
        SELECT number, list(DISTINCT day) FROM {_attach(space, cover)}
        SEMI JOIN (SELECT {_ID_KEY} AS id_key FROM {sought}) USING (id_key) GROUP BY number
    """)
    markers = [marker | {"days": days} for number, days in hits if (marker := marker_of(space.store, number))]
    attach_keys(space, view, EVENTS, _files_of(space.store, markers))
    return markers


def drop_damaged(space: Workspace) -> None:
    """Delete the files of the index that cannot be read, which has them built again."""
    backend = space.store.backend
    for key in space.store.keys(EVENT_IDS):
        try:
            if (content := backend.read(key)) is not None:
                pq.ParquetFile(pa.BufferReader(content), pre_buffer=False).read(use_threads=False)
        except (pa.ArrowException, OSError):
            backend.delete([key])
            (space.folder / "store" / key).unlink(missing_ok=True)  # its copy from S3


def _part(key: str) -> Part:
    first, _, last = ingest_of(key).partition("-")
    return Part(int(first), int(last), key)


def _cover(parts: list[Part]) -> list[Part]:
    """The widest files that follow one another from the first ingest on. An interrupted merge leaves others beside them."""
    cover: list[Part] = []
    for part in sorted(parts, key=lambda part: (part.first, -part.last)):
        if part.first == next_after(cover):
            cover.append(part)
    return cover


def _markers_after(store: Store, number: int) -> dict[int, Marker]:
    if not number:
        numbers = [int(ingest_of(key)) for key in store.keys(INGESTS)]
        return {each: marker for each in numbers if (marker := marker_of(store, each))}
    # Numbers have no gaps, and listing them would take longer with each ingest.
    markers = {}
    while marker := marker_of(store, number := number + 1):
        markers[number] = marker
    return markers


def _files_of(store: Store, markers: list[Marker]) -> list[str]:
    """They are listed, since erasure and retention remove some. An early marker does not name its days."""
    days = {marker["ingest_id"]: marker["days"] for marker in markers if marker["events"]}
    if None in days.values():
        return [key for key in store.keys(EVENTS) if ingest_of(key) in days]
    listed = (key for day in sorted(set().union(*days.values())) for key in store.keys(EVENTS, day=day))
    return [key for key in listed if partition_values(key)["day"] in days.get(ingest_of(key), ())]


def _rows_of(space: Workspace, markers: dict[int, Marker]) -> str:
    attach_keys(space, events := new_name("unindexed"), EVENTS, _files_of(space.store, list(markers.values())))
    ids = [marker["ingest_id"] for marker in markers.values()]
    numbered = given_rows(space, pa.table({"number": list(markers), "ingest_id": ids}))
    return f"SELECT {_ID_KEY} AS id_key, number, day FROM {events} JOIN {numbered} USING (ingest_id)"


def _attach(space: Workspace, parts: list[Part]) -> Relation:
    attach_keys(space, view := new_name("event_ids"), EVENT_IDS, [part.key for part in parts])
    return view
