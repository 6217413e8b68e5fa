"""An application's own stream, read along the paths that its settings give."""

from typing import Any

from ...schemas.systems import HttpSystem
from ...schemas.values import as_output, as_text
from .failures import reported_error
from .replies import Draft, Reply, parse_reply, pick, reply_from, with_usage
from .streams import HEARTBEATS, Stream, broke_off, unreadable

_THINKING_EVENTS = {"think", "thinking", "thought", "reasoning"}


class ApplicationStream(Stream):
    def __init__(self, draft: Draft, settings: HttpSystem) -> None:
        super().__init__(draft)
        assert settings.stream
        self._settings, self._paths = settings, settings.stream
        self._sought = {*self._paths.fields.values(), *filter(None, vars(settings.usage).values())}
        self._found: dict[str | None, Any] = {}

    def take(self, name: str, data: str) -> Reply | None:
        paths, event = self._paths, parse_reply(data)
        fields = event if isinstance(event, dict) else {}
        # JSON lines have no names of their own, and many servers name their events in the data.
        names = {each for each in (name, fields.get("type"), fields.get("event")) if isinstance(each, str)}
        if "error" in names or fields.get("error"):
            error = fields.get("error")
            return reported_error(error if isinstance(error, dict) else {"message": error or data} | fields)
        if data.strip() == (paths.done or "[DONE]"):
            return self._whole()
        closes = paths.done is not None and (paths.done in names or fields.get(paths.done) is True)
        if data.strip() == "[DONE]" and not closes:
            return self.unclosed()
        for path in self._sought:
            if (value := pick(event, path)) is not None:
                self._found[path] = value
        self.draft.think(pick(event, paths.reasoning))
        is_a_signal = names & HEARTBEATS or (closes and not fields)
        if not is_a_signal and (failure := self._take_text(name, names, data, event)):
            return failure
        return self._whole() if closes else None

    def unclosed(self) -> Reply:
        return broke_off(f"before its closing event '{self._paths.done}'") if self._paths.done else self._whole()

    def _take_text(self, name: str, names: set[str], data: str, event: Any) -> Reply | None:
        paths = self._paths
        is_thinking = paths.event not in names and bool(names & _THINKING_EVENTS)
        if paths.event is not None and paths.event not in names and not is_thinking:
            return None
        if paths.text == "$":
            piece = _plain_text(data, event)
        elif event is None:
            return unreadable(name, data)
        elif not isinstance(piece := as_text(pick(event, paths.text)), str | None):
            return Reply("malformed", error=f"an event has no text at {paths.text} but {as_output(piece)[:200]}")
        (self.draft.think if is_thinking else self.draft.add)(piece)
        return None

    def _whole(self) -> Reply:
        if (answer := self.draft.text).strip():
            output = {"answer": answer}
            output |= {name: self._found[path] for name, path in self._paths.fields.items() if path in self._found}
            reply = reply_from(self._settings, output, as_output(output))
        else:
            # Taken as an output, a mistyped path would count as a right abstention.
            reply = Reply("empty", error=f"no event of the stream has text at {self._paths.text}")
        return with_usage(reply, self._settings.usage, self._found.get)


def _plain_text(data: str, event: Any) -> str | None:
    """A JSON string is unquoted. An object or a list is no text, but for a citation such as [1]."""
    if isinstance(event, list) and event and all(type(item) is int for item in event):
        return data
    return None if isinstance(event, dict | list) else event if isinstance(event, str) else data
