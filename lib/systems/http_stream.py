"""An application's own stream, read along the paths that its settings give."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from ...schemas.layout import THINKING_WORDS
from ...schemas.systems import HttpSystem
from ...schemas.values import as_output, as_text
from .chat import ended, is_cut_short
from .failures import reported_error
from .further_parts import FurtherParts
from .replies import Draft, Reply, parse_reply, pick, reply_from, whole_characters, with_usage
from .streams import HEARTBEATS, Stream, broke_off, unreadable

_ABSENT = object()
_FAILURE_WORDS = {"error", "failed", "failure", "exception"}
_ENDING_KEYS = {"finish_reason", "finishReason", "done_reason", "stop_reason", "status"}
_LISTS_OF_IDS = ("retrieved", "citations")


class ApplicationStream(Stream):
    def __init__(self, draft: Draft, settings: HttpSystem) -> None:
        super().__init__(draft)
        assert settings.stream
        self._settings, self._paths = settings, settings.stream
        self._event, self._done = (name and name.lower() for name in (self._paths.event, self._paths.done))
        self._usage: dict[str | None, Any] = dict.fromkeys(filter(None, vars(settings.usage).values()))
        self._parts = FurtherParts()
        self._main_names = {"", "message", self._event, self._done}
        """Of the events that speak for the whole answer, and not for a step: these, and any that has had its text."""
        self._cut_short: Reply | None = None
        self._unquoted: set[str] = set()
        """The names of events whose data has been plain text."""

    def take(self, name: str, data: str) -> Reply | None:
        paths, (event, with_halves) = self._paths, _parsed(data)
        fields = event if isinstance(event, dict) else {}
        # JSON lines have no names of their own, and many servers name their events in the data.
        names = {each.lower() for each in (name, fields.get("type"), fields.get("event")) if isinstance(each, str)}
        kinds = set(map(_kind_of, names))
        if (error := fields.get("error") or fields.get("errors")) or "failure" in kinds:
            return _failure(error, fields, data)
        # A bare word may be a step's news, which "[DONE]" never is.
        if data.strip() == (paths.done or "[DONE]") and (name in self._main_names or not data.strip().isalpha()):
            return self._whole()
        is_named_done = self._done in names and name in self._main_names
        if data.strip() == "[DONE]" and not is_named_done:
            return self.unclosed()
        self._take_parts(event)
        self.draft.think(pick(with_halves, paths.reasoning))
        is_a_signal = names & HEARTBEATS or (is_named_done and not fields)
        if not is_a_signal and (failure := self._take_text(name, names, "thinking" in kinds, data, with_halves)):
            return failure
        if not (is_named_done or names <= self._main_names):
            return None
        for key in _ENDING_KEYS.intersection(fields):
            if isinstance(ending := fields[key], str) and ending.lower() in _FAILURE_WORDS:
                return _failure(None, fields, data)
            if is_cut_short(ending):
                self._cut_short = ended(None, ending, [], key)
        return self._whole() if is_named_done or fields.get(paths.done) is True else None

    def unclosed(self) -> Reply:
        return broke_off(f"before its closing event '{self._paths.done}'") if self._paths.done else self._whole()

    def _take_parts(self, event: Any) -> None:
        for part, path in self._paths.fields.items():
            if (value := pick(event, path, _ABSENT)) is not _ABSENT:
                self._parts.report(part, value)
        for path in self._usage:
            if (value := pick(event, path)) is not None:
                self._usage[path] = value

    def _take_text(self, name: str, names: set[str], thinks: bool, data: str, event: Any) -> Reply | None:
        path, is_thinking = self._paths.text, thinks and self._event not in names
        if self._event is not None and self._event not in names and not is_thinking:
            return None
        if path == "$":
            piece = self._plain_text(name, data, event)
        elif event is None:
            return unreadable(name, data)
        elif not isinstance(piece := as_text(pick(event, path)), str | None):
            return Reply("malformed", error=f"an event has no text at {path} but {as_output(piece)[:200]}")
        if is_thinking:
            self.draft.think(piece)
        elif piece:
            self.draft.add(piece)
            self._main_names |= names
        return None

    def _plain_text(self, name: str, data: str, event: Any) -> str | None:
        """A server quotes all its pieces as JSON, or none. An object or a list is no text, but for a citation: [1]."""
        if isinstance(event, dict | list):
            is_a_citation = isinstance(event, list) and event and all(type(item) is int for item in event)
            return data if is_a_citation or (name in self._unquoted and data[0].isspace()) else None
        if isinstance(event, str) and not (name in self._unquoted or data[0].isspace()):
            return event
        if event is None and data.strip():
            self._unquoted.add(name)
        return data

    def _whole(self) -> Reply:
        if self._cut_short:
            reply = self._cut_short
        elif (answer := self.draft.text).strip():
            output = self._parts.beside(answer)
            # Left out, or null, it would read as no ids, and a mistyped path would satisfy `access`.
            for part in _LISTS_OF_IDS:
                if path := self._paths.fields.get(part):
                    output.setdefault(part, {"no_event_has": path})
            reply = reply_from(self._settings, output, as_output(output))
        else:
            # Taken as an output, a mistyped path would count as a right abstention.
            reply = Reply("empty", error=f"no event of the stream has text at {self._paths.text}")
        return with_usage(reply, self._settings.usage, self._usage.get)


def _parsed(data: str) -> tuple[Any, Any]:
    """An event's JSON, and the same with any halves of surrogate pairs, which its text needs for joining."""
    if (event := parse_reply(data)) is None and "\\ud" in data.lower():
        with suppress(ValueError, RecursionError):
            with_halves = json.loads(data)
            return parse_reply(whole_characters(json.dumps(with_halves, ensure_ascii=False))), with_halves
    return event, event


@lru_cache(maxsize=256)
def _kind_of(name: str) -> Literal["failure", "thinking"] | None:
    """By a word in an event's name, as in `RUN_ERROR` or `reasoningDelta`. An agent goes on after a tool's failure."""
    if re.search(f"(?:{'|'.join(_FAILURE_WORDS)})$", name) and "tool" not in name:
        return "failure"
    return "thinking" if any(word in name for word in THINKING_WORDS) else None


def _failure(error: Any, fields: dict[str, Any], data: str) -> Reply:
    return reported_error(error if isinstance(error, dict) else {"message": error or data} | fields)
