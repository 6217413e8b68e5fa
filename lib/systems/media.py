"""Successful replies that are not an answer. Taken for one, they would make no forbidden claim, and pass."""

import re

from ...schemas.systems import HttpSystem, ModelSystem
from .replies import Reach, Reply, parse_reply

_STREAMS = re.compile(r"text/event-stream|application/(x-)?(ndjson|jsonl|jsonlines|json-seq|stream\+json)")
_TEXTS = re.compile(r"text/.*|application/(octet-stream|.*(json|xml|yaml|markdown|sql))")
_PAGES = ("text/html", "application/xhtml+xml")
_OF_A_PAGE = re.compile(r"<(!doctype|html|head|body|title|meta|script|form|input)\b", re.IGNORECASE)
_EVENT_FIELDS = ("data:", "event:", "id:", "retry:", ":")


def not_an_answer(settings: ModelSystem | HttpSystem, media_type: str, text: str, accepted: str) -> Reply | None:
    """A media type that the suite names in `Accept` is taken as it is, unless it is a stream."""
    if _STREAMS.fullmatch(media_type) or _is_in_frames(media_type, text):
        setting = "stream: {text: PATH}" if isinstance(settings, HttpSystem) else "stream: true"
        return Reply("malformed", text, f"the reply is a stream of events; to read it, give the system `{setting}`")
    if media_type == "application/json" or media_type in accepted.lower():
        return None
    allow = f"; if that is the answer, add `Accept: {media_type}` to the system's `headers`"
    # Some frameworks call any text HTML, so the body has to be a page too.
    if media_type in _PAGES and text.lstrip().startswith("<") and _OF_A_PAGE.search(text):
        cause = "the reply is a web page, perhaps for signing in: check the `url` and the login or `headers`"
        return Reply("malformed", text, cause + allow, reach=Reach.MAYBE_ALL)
    if not _TEXTS.fullmatch(media_type):
        return Reply("malformed", text, f"the reply is {media_type}, not text or JSON{allow}")
    return None


def _is_in_frames(media_type: str, text: str) -> bool:
    """A stream whose server does not say so."""
    if text.startswith(_EVENT_FIELDS):
        lines = text.splitlines()
        is_field = (line.startswith(_EVENT_FIELDS) for line in lines if line)
        return "" in lines and any(line.startswith("data:") for line in lines) and all(is_field)
    first, _, rest = text.partition("\n")
    return media_type == "application/json" and rest.startswith("{") and isinstance(parse_reply(first), dict)
