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
from .ledger import Ledger
from .left_out import failure_in, record_left_out
from .routes import learn_routes
from .sources import rows_of
from .spans import is_export
from .spooling import Origin, spool, spooled_extents, spooled_traces
from .traces import UNKNOWN_VERSION, Span, failed_request, is_of_a_model, routes_to_the_model, row_of

Events = Iterator[tuple[str, dict[str, Any]]]


def read_events(
    space: Workspace,
    files: list[str],
    columns: dict[str, str],
    maker: EventMaker,
    report: Ingest,
    ledger: Ledger | None,
) -> Events:
    path = space.folder / "spans.jsonl"
    problem = None
    with path.open("w", encoding="utf-8") as spans:
        try:
            for number, location in enumerate(files):
                yield from _of_file(Origin(location, number, is_new=True), columns, maker, report, spans)
            spans.flush()
            if ledger and spans.tell():
                extents = {files[number]: extent for number, extent in spooled_extents(space, str(path)).items()}
                for number, location in enumerate(ledger.neighbours(extents), len(files)):
                    # What it rejects has been reported.
                    yield from _of_file(Origin(location, number, is_new=False), columns, maker, Ingest(), spans)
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


def _of_file(origin: Origin, columns: dict[str, str], maker: EventMaker, report: Ingest, spans: TextIO) -> Events:
    with fetched(origin.location) as file:
        name = maker.redactor.version(file.name)
        for line, row in rows_of(file, columns):
            place = f"{name}, {line}"
            try:
                if isinstance(row, Unreadable):
                    raise Rejected("is not a JSON object that gives each key once")
                if is_export(row):
                    spool(row, origin, place, maker, spans)
                elif origin.is_new:
                    yield place, maker.event(row)
            except Rejected as error:
                report.reject(place, str(error))


def _of_traces(space: Workspace, path: str, maker: EventMaker, report: Ingest) -> Events:
    unversioned = unknown = 0
    for spans, request in _requests(space, path, maker, report):
        place = f"{spans[0]['place']}, trace {spans[0]['trace']}"
        try:
            row = row_of(spans, request)
            if not (row["app_version"] or maker.defaults.get("app_version")):
                row["app_version"] = UNKNOWN_VERSION
                unversioned += 1
            unknown += row["status"] is None
            user_hash = row.pop("user_hash")
            # If an earlier ingest saw the model's spans and the event is new, that one rejected the trace.
            was_rejected = is_of_a_model([span for span in spans if not span["is_new"]]) or None
            yield place, maker.event(row, user_hash) | {"was_rejected": was_rejected}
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


def _requests(
    space: Workspace, path: str, maker: EventMaker, report: Ingest
) -> Iterator[tuple[list[Span], Span | None]]:
    """The traces in which a model had a part, then those that failed on the way to one, with the span that tells."""
    seen, others, has_failures, left_out = set[str](), 0, False, []
    for spans in spooled_traces(space, path):
        if is_of_a_model(spans):
            seen |= routes_to_the_model(spans)
            yield spans, None
        else:
            others += 1
            has_failures |= any(span["failure"] for span in spans)
    routes = learn_routes(space.store, seen)
    for spans in spooled_traces(space, path) if has_failures else ():
        if is_of_a_model(spans):
            continue
        if request := failed_request(spans, routes):
            others -= 1
            yield spans, request
        elif failure := failure_in(spans, maker):
            left_out.append(failure)
    record_left_out(space.store, left_out)
    if others:
        elsewhere = f", of which {len(left_out):,} failed where nothing has led to a model" if left_out else ""
        report.notes.append(f"Left out {count(others, 'trace')} with no GenAI or OpenInference attribute{elsewhere}.")
