"""The files that earlier ingests of the same sources have read, so that the next one can pass them over."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from ...schemas.values import digest
from ...store.store import Store
from .spooling import Extent

_REACH_NS = 10 * 60 * 10**9
"""How far apart in time two files may be and still hold spans of one trace."""


class _Read(BaseModel):
    stamp: str
    spans: Extent | None


_READS = TypeAdapter(dict[str, _Read])


class Ledger:
    """`stamps` are from before the files are read, so that one which changes meanwhile is read again.

    `options` are those that decide what a row means. Files are named by a hash, since a name can be personal.
    """

    def __init__(self, store: Store, sources: list[str], options: Any, stamps: dict[str, str | None]) -> None:
        self._store, self._stamps = store, stamps
        self._key = f"traffic/sources/{digest([sorted(map(_name, sources)), options])}.json"
        known = {}
        with suppress(ValidationError):  # without it, every file is read
            known = _READS.validate_json(store.backend.read(self._key) or "{}")
        self._reads = {
            file: read for file, stamp in stamps.items() if (read := known.get(_name(file))) and read.stamp == stamp
        }
        self.new_files = [file for file in stamps if file not in self._reads]
        self._extents: dict[str, Extent] = {}

    def neighbours(self, extents: dict[str, Extent]) -> list[str]:
        """Take note of the new files' spans, and give the earlier files that may hold more of their traces."""
        self._extents = extents
        return [
            file
            for file, read in self._reads.items()
            if read.spans and any(_may_share_a_trace(read.spans, new) for new in extents.values())
        ]

    def save(self) -> None:
        """Once the new files' events are stored. Files that have gone are forgotten."""
        if self.new_files:
            reads = self._reads | {
                file: _Read(stamp=stamp, spans=self._extents.get(file))
                for file in self.new_files
                if (stamp := self._stamps[file])
            }
            named = {_name(file): read for file, read in reads.items()}
            self._store.publish(self._key, _READS.dump_json(named).decode())


def _name(location: str) -> str:
    return digest(location.rstrip("/") if "://" in location else bytes(Path(location).absolute()).hex())


def _may_share_a_trace(one: Extent, other: Extent) -> bool:
    are_close = one.start <= other.end + _REACH_NS and other.start <= one.end + _REACH_NS
    return are_close and (one.lacks_a_root or other.lacks_a_root)
