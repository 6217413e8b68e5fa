"""Every row of an ingest's files, as an event or as a rejection."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

from ...schemas.errors import InputError
from ...schemas.ingests import Ingest
from ...store.workspace import Workspace
from ..display.wording import count, some
from ..readers.files import fetched
from ..readers.rows import Unreadable
from ..redaction.policy import KEY_VARIABLE
from .events import EventMaker, Rejected
from .routes import learn_routes
from .sources import rows_of
from .spans import is_export
from .traces import (
    UNKNOWN_VERSION,
    Span,
    failed_request,
    is_of_a_model,
    routes_to_the_model,
    row_of,
    spool,
    spooled_traces,
)

Events = Iterator[tuple[str, dict[str, Any]]]


def read_events(
    space: Workspace, files: list[str], columns: dict[str, str], maker: EventMaker, report: Ingest
) -> Events:
    path = space.folder / "spans.jsonl"
    problem = None
    with path.open("w", encoding="utf-8") as spans:
        try:
            for location in files:
                yield from _of_file(location, columns, maker, report, spans)
        except InputError as error:
            problem = maker.redactor.text(re.sub(r"(?s) \(near .*\);", ";", str(error)))
    # Raised out here, so that no traceback holds the first error, which may quote the file.
    if problem:
        raise InputError(f"{problem}\nNothing was stored.")
    if path.stat().st_size:
        yield from _of_traces(space, str(path), maker, report)
    if maker.ignored:
        names = sorted(maker.redactor.text(name)[:40].encode(errors="replace").decode() for name in maker.ignored)
        report.notes.append(f"Left out, since no event has such a field: {some(names, shown=10)}. See --column.")
    if maker.had_user_ids and not maker.key.id:
        report.notes.append(f"User ids were dropped, since {KEY_VARIABLE} is not set; erase cannot find these events.")


def _of_file(location: str, columns: dict[str, str], maker: EventMaker, report: Ingest, spans: TextIO) -> Events:
    with fetched(location) as file:
        name = maker.redactor.version(file.name)
        for line, row in rows_of(file, columns):
            place = f"{name}, {line}"
            try:
                if isinstance(row, Unreadable):
                    raise Rejected("is not a JSON object that gives each key once")
                if is_export(row):
                    spool(row, place, maker, spans)
                else:
                    yield place, maker.event(row)
            except Rejected as error:
                report.reject(place, str(error))


def _of_traces(space: Workspace, path: str, maker: EventMaker, report: Ingest) -> Events:
    unversioned = unknown = 0
    for spans, request in _requests(space, path, report):
        place = f"{spans[0]['place']}, trace {spans[0]['trace']}"
        try:
            row = row_of(spans, request)
            if not (row["app_version"] or maker.defaults.get("app_version")):
                row["app_version"] = UNKNOWN_VERSION
                unversioned += 1
            unknown += row["status"] is None
            user_hash = row.pop("user_hash")
            yield place, maker.event(row, user_hash)
        except Rejected as error:
            report.reject(place, str(error))
    if unknown:
        report.notes.append(
            f"The status of {count(unknown, 'trace')} is unknown, as is the model's finish reason; set passline.status."
        )
    if unversioned:
        report.notes.append(
            f"The app version of {count(unversioned, 'trace')} is '{UNKNOWN_VERSION}'; "
            "set service.version, or pass --version app=…"
        )


def _requests(space: Workspace, path: str, report: Ingest) -> Iterator[tuple[list[Span], Span | None]]:
    """The traces in which a model had a part, then those that failed on the way to one, with the span that tells."""
    seen, others, failed = set[str](), 0, 0
    for spans in spooled_traces(space, path):
        if is_of_a_model(spans):
            seen |= routes_to_the_model(spans)
            yield spans, None
        else:
            others += 1
            failed += _has_a_failed_request(spans)
    routes = learn_routes(space.store, seen)
    for spans in spooled_traces(space, path) if failed else ():
        if not is_of_a_model(spans) and (request := failed_request(spans, routes)):
            others, failed = others - 1, failed - 1
            yield spans, request
    if others:
        elsewhere = f", of which {failed:,} failed at routes that have led to no model" if failed else ""
        report.notes.append(f"Left out {count(others, 'trace')} with no GenAI or OpenInference attribute{elsewhere}.")


def _has_a_failed_request(spans: list[Span]) -> bool:
    return any(span["failure"] and span["routes"] for span in spans)
