"""Setting spans aside and reading them back by trace, since a trace's spans may lie in any order in any of the files."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TextIO

from ...store.workspace import Workspace, sql_text
from . import values
from .events import TEXT_FIELDS, EventMaker, Rejected
from .spans import spans_of
from .traces import Span

_BATCH_SPANS = 2000


class Origin(NamedTuple):
    location: str
    number: int
    is_new: bool
    """Else the file is read only for further spans of the new files' traces."""


class Extent(NamedTuple):
    """A file's spans, with times in nanoseconds."""

    start: int
    end: int
    lacks_a_root: bool


def spool(export: dict[str, Any], origin: Origin, place: str, maker: EventMaker, file: TextIO) -> None:
    """Set an export's spans aside, with their user ids hashed and their text dropped or redacted."""
    try:
        spans = list(spans_of(export))
        for span in spans:
            user_id = values.label(span["own"].pop("user_id", None) or span["fields"].get("user_id") or "")
            span["fields"].pop("user_id", None)
            if user_id:
                span["fields"]["user_hash"] = maker.hash_user(user_id)
            for fields in (span["fields"], span["own"]):
                text = {name: fields.pop(name) for name in TEXT_FIELDS if name in fields}
                fields.update(maker.redacted_text(text, user_id) if maker.text_days else {})
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Rejected("is not a trace export in OTLP's JSON encoding") from None
    for span in spans:
        columns = {"trace": span["trace"], "file": origin.number, "is_root": not span["parent"]}
        columns |= {"starts": span["start"], "ends": span["end"]}
        file.write(json.dumps(columns | {"span": json.dumps(span | {"place": place, "is_new": origin.is_new})}) + "\n")


def spooled_extents(space: Workspace, path: str) -> dict[int, Extent]:
    """By the file's number."""
    rows = space.run(f"""
        SELECT file, min(starts), max(ends), NOT bool_and(has_root)
        FROM (
            SELECT file, min(starts) AS starts, max(ends) AS ends, bool_or(is_root) AS has_root
            FROM {_spooled(path)} GROUP BY file, trace
        )
        GROUP BY file
    """)
    return {file: Extent(int(start), int(end), lacks_a_root) for file, start, end, lacks_a_root in rows}


def spooled_traces(space: Workspace, path: str) -> Iterator[list[Span]]:
    """Those with a span from a new file."""
    ordered = space.db.sql(f"SELECT trace, span FROM {_spooled(path)} ORDER BY trace")
    rows = (row for batch in ordered.to_arrow_reader(_BATCH_SPANS) for row in batch.to_pylist())
    for _, group in groupby(rows, itemgetter("trace")):
        spans = [json.loads(row["span"]) for row in group]
        if any(span["is_new"] for span in spans):
            # An exporter that retries sends a span twice.
            yield list({span["id"]: span for span in spans}.values())


def _spooled(path: str) -> str:
    columns = "{trace: 'TEXT', file: 'INT', is_root: 'BOOLEAN', starts: 'DOUBLE', ends: 'DOUBLE', span: 'TEXT'}"
    return f"read_json({sql_text(path)}, columns = {columns}, format = 'newline_delimited')"
