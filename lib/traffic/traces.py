"""One event a trace."""

from operator import itemgetter
from typing import Any

from . import values
from .events import Rejected

Span = dict[str, Any]

UNKNOWN_VERSION = "unknown"


def is_of_a_model(spans: list[Span]) -> bool:
    return any(span["is_ai"] or span["own"] for span in spans)


def routes_to_the_model(spans: list[Span]) -> set[str]:
    above = _ancestors(spans)
    way = {id for span in spans if span["is_ai"] or span["own"] for id in (span["id"], *above[span["id"]])}
    return {route for span in spans if span["id"] in way for route in span["routes"]}


def failed_request(spans: list[Span], routes: set[str]) -> Span | None:
    """In a trace that reached no model, the innermost span of its last request at one of the routes, if that failed."""
    requests = [span for span in spans if span["routes"] and span["routes"][0] in routes]
    if not requests:
        return None
    above = _ancestors(spans)
    last = max(requests, key=lambda span: (span["start"], len(above[span["id"]]), span["id"]))
    return (
        last if any(span["failure"] for span in requests if span is last or span["id"] in above[last["id"]]) else None
    )


def row_of(spans: list[Span], request: Span | None = None) -> dict[str, Any]:
    """The trace as a row with an event's fields and `user_hash`. `request` stands in where it reached no model."""
    above = _ancestors(spans)
    spans = sorted(spans, key=lambda span: (len(above[span["id"]]), span["start"], span["id"]))
    root = _root(spans, above)
    # A model that a tool or a guardrail asks does not give the answer.
    tools = {span["id"] for span in spans if span["is_tool"]}
    steps = [span for span in spans if span["is_step"] or span["is_call"]]
    if any(span["is_call"] and not tools & above[span["id"]] for span in steps):
        steps = [span for span in steps if not tools & above[span["id"]]]
    calls = sorted(_innermost([span for span in steps if span["is_call"]], above), key=itemgetter("start", "id"))
    speakers = [span for span in steps if not (span["is_call"] or span["is_tool"])][:1]
    last = request or (calls or speakers or [span for span in spans if span["is_ai"] or span["own"]])[-1]
    # The root may be a caller's span, which does not show what the server answered.
    servers = [span for span in reversed(spans) if span["is_server"] and span["id"] in {last["id"], *above[last["id"]]}]
    failures = [span["failure"] for span in (*calls[-1:], *speakers, *servers, root) if span["failure"]]
    row = {
        "id": root["trace"],
        "timestamp": root["start"],
        "latency_ms": (root["end"] - root["start"]) / 1e6,
        "status": failures[0] if failures else calls[-1]["ending"] if calls else "ok",
        "retries": sum(bool(call["failure"]) for call in calls[:-1]),
        "app_version": _first("app_version", [*steps, last, *spans]),
        "model": _first("model", [*reversed(calls), *steps]),
        "question": _first("question", [*speakers, *calls]),
        "answer": _first("answer", [*speakers, *reversed(calls)]),
        **{name: _first(name, spans) for name in ("prompt_version", "user_hash", "context")},
        **{name: _total(name, spans, above) for name in ("input_tokens", "output_tokens", "cost")},
    }
    for span in reversed(spans):
        row |= span["own"]
    return row


def _root(spans: list[Span], above: dict[str, set[str]]) -> Span:
    """The span with no parent, or else the only way in from a caller that exports its spans elsewhere."""
    tops = [span for span in spans if not above[span["id"]]]
    if roots := [span for span in tops if not span["parent"]]:
        return roots[0]
    if len(tops) == 1 and tops[0]["is_entry"]:
        return tops[0]
    raise Rejected("the trace lacks its root span; ingest it again together with the file that has it")


def _ancestors(spans: list[Span]) -> dict[str, set[str]]:
    parents = {span["id"]: span["parent"] for span in spans}
    found: dict[str, set[str]] = {id: set() for id in parents}
    for id, parent in parents.items():
        while parent in parents and parent not in found[id]:
            found[id].add(parent)
            parent = parents[parent]
    return found


def _innermost(spans: list[Span], above: dict[str, set[str]]) -> list[Span]:
    outer = set().union(*(above[span["id"]] for span in spans))
    return [span for span in spans if span["id"] not in outer]


def _first(field: str, spans: list[Span]) -> Any:
    return next((span["fields"][field] for span in spans if span["fields"].get(field)), None)


def _total(field: str, spans: list[Span], above: dict[str, set[str]]) -> float | None:
    """Frameworks repeat a call's usage on the spans around it, and two instrumentations may each report one reply."""
    counted = _innermost([span for span in spans if field in span["fields"]], above)
    covered = {id for span in counted for id in (span["id"], *above[span["id"]])}
    within = {span["id"] for span in counted}
    answered = [span for span in spans if span["is_call"] and not span["failure"]]
    if not counted or any(call["id"] not in covered and not within & above[call["id"]] for call in answered):
        return None  # a part is not the total
    by_reply = {str(span["fields"].get("response_id") or span["id"]): span["fields"][field] for span in counted}
    try:
        return sum(values.number(amount) or 0 for amount in by_reply.values())
    except values.Unfit as error:
        raise Rejected(f"{field} {error}") from None
