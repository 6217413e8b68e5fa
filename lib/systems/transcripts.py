"""What is stored of a conversation: its turns, and its requests as one call."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_json

from .replies import ANSWERED, Message, Reply, storable


@dataclass
class Turn:
    say: str | None
    output: str | None = None
    reasoning: str | None = None
    messages: list[Message] | None = None
    """Only where Passline itself spoke to a model."""

    def add(self, reply: Reply) -> None:
        self.output = reply.output
        self.reasoning = "\n\n".join(filter(None, [self.reasoning, reply.reasoning])) or None
        if self.messages is not None:
            self.messages += reply.messages


def written(turns: list[Turn], blank: Callable[[str], str] = str) -> str:
    """Secrets are blanked value by value: in the JSON text, escapes would hide one, and a blank could break the syntax."""

    def safe(value: Any) -> Any:
        match value:
            case str():
                return blank(storable(value))
            case dict():
                return {safe(key): safe(item) for key, item in value.items()}
            case list():
                return [safe(item) for item in value]
            case int() if (blanked := blank(str(value))) != str(value):
                return blanked
        return value

    return to_json([safe(vars(turn)) for turn in turns], inf_nan_mode="strings").decode()


def added_up(replies: list[Reply]) -> Reply:
    """The last of a conversation's replies, with the time, tokens and cost of all."""

    def total(figure: str, must_be_whole: bool = True) -> Any:
        known = [value for reply in replies if (value := getattr(reply, figure)) is not None]
        # A total that left out an answer would flatter the run.
        has_gap = any(getattr(reply, figure) is None and reply.status in ANSWERED for reply in replies)
        return sum(known) if known and not (must_be_whole and has_gap) else None

    return replace(
        replies[-1],
        **{figure: total(figure) for figure in ("latency_ms", "input_tokens", "output_tokens", "cost")},
        cached_input_tokens=total("cached_input_tokens", must_be_whole=False),
        model=next((reply.model for reply in reversed(replies) if reply.model), None),
    )
