"""How an attempt ended, and what every type of system offers."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from pydantic_core import from_json

from ...schemas.cases import SENT_FIELDS
from ...schemas.layout import CLOSES_THINKING, OPENS_THINKING, THINKING_TAG
from ...schemas.systems import HttpSystem, PythonSystem, UsagePaths
from ...schemas.values import Status, canonical_json, path_steps, value_at

Fields = dict[str, Any]
"""What a template sees: a case's sent fields, the `session`, and with a login the `token`."""
Message = dict[str, Any]

_ABSENT = object()
_BLANK = r"[\s\u200b\ufeff]*"
# Some chat templates open the first block themselves. One that is never closed runs to the end.
_BEFORE_THE_ANSWER = re.compile(
    rf"(?s)(?:(?>.*?(?={THINKING_TAG})){CLOSES_THINKING})?(?:{_BLANK}{OPENS_THINKING}.*?(?:{CLOSES_THINKING}|\Z))*{_BLANK}"
)


class Reach(Enum):
    """Which calls a failure speaks for."""

    CASE = auto()
    """The system's own answer, good or bad."""
    MAYBE_ALL = auto()
    """A wrong setting or a hung server looks like this, but so does one forbidden, malformed or slow request."""
    LIKELY_ALL = auto()
    """A rejected key, a spent allowance or an outage. Some applications answer so for one user's request, too."""
    ALL = auto()
    """The request never got to the system, so this is not the case's doing."""


def reach_of(http_status: int) -> Reach:
    if http_status in (401, 402, 407, 429, 502, 503, 504) or http_status >= 520:  # the last are gateways' own
        return Reach.LIKELY_ALL
    return Reach.CASE if http_status == 500 else Reach.MAYBE_ALL


class Call(NamedTuple):
    """A tool call that waits for its result. Nothing in it has been checked."""

    id: Any
    name: Any
    arguments: Any
    """An object, or the text that should hold one."""


@dataclass(slots=True)
class Reply:
    status: Status
    output: str | None = None
    error: str | None = None
    http_status: int | None = None
    retryable: bool = False
    retry_after_s: float | None = None
    reach: Reach = Reach.CASE
    latency_ms: float = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    model: str | None = None
    cached_input_tokens: int | None = None
    """Those of `input_tokens` that were read from a cache."""
    cache_write_tokens: int | None = None
    first_token_ms: float | None = None
    reasoning: str | None = None
    messages: Sequence[Message] = ()
    """What a model said, as it came, in its protocol's shape."""
    calls: Sequence[Call] = ()
    uses_tools: bool = False
    """Also true of tools that the provider runs itself, which leave no call to answer."""
    transcript: str | None = None


class Draft:
    """What has arrived of a streamed answer. It outlives an attempt that is cut off or runs out of time."""

    __slots__ = ("_times", "pieces", "thoughts")

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.thoughts: list[str] = []
        self._times: list[float] = []

    def add(self, text: Any) -> None:
        if text and isinstance(text, str):
            self._times.append(time.perf_counter())
            self.pieces.append(text)

    def think(self, text: Any) -> None:
        if text and isinstance(text, str):
            self.thoughts.append(text)

    @property
    def text(self) -> str:
        return whole_characters("".join(self.pieces))

    def complete(self, reply: Reply, started: float) -> Reply:
        """Give the reply what only the draft knows."""
        if self.thoughts:
            reply.reasoning = reply.reasoning or whole_characters("".join(self.thoughts))
        if self.pieces:
            text = self.text
            reply.output = reply.output or text
            if (arrived := self._answer_began(text)) is not None:
                reply.first_token_ms = (arrived - started) * 1000
            # A system that has begun to answer is up, so it is its own fault if it is slow or hangs up.
            if reply.status in ("timeout", "connection_error"):
                reply.reach = Reach.CASE
        return reply

    def _answer_began(self, text: str) -> float | None:
        """When the first visible character after any inline thinking came."""
        before = thinking_length(text)
        for piece, arrived in zip(self.pieces, self._times, strict=False):
            if (before := before - len(piece)) < 0:
                return arrived
        return None


def thinking_length(text: str) -> int:
    """How many characters of inline thinking and blank space a text begins with."""
    return match.end() if (match := _BEFORE_THE_ANSWER.match(text)) else 0


ANSWERED: tuple[Status, ...] = ("ok", "empty", "truncated", "refused")
"""The statuses of a system that did the work, and so will charge for it."""


@dataclass(slots=True)
class Request:
    body: Any


class Client(Protocol):
    def request(self, fields: Fields) -> Request:
        """What one attempt would send."""
        ...

    async def attempt(self, request: Any, draft: Draft) -> Reply:
        """A reply that comes in pieces goes into the draft as it does."""
        ...

    async def close(self) -> None: ...


def case_of(fields: Fields) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name in SENT_FIELDS}


def parse_reply(text: str) -> Any:
    """The reply's JSON, or None."""
    try:
        return from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        return None


def storable(text: str) -> str:
    """Half a surrogate pair is not UTF-8, so it is kept as its escape."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def whole_characters(text: str) -> str:
    """JavaScript cuts text between the halves of a surrogate pair. A half that stays alone becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def too_large(limit: int) -> Reply:
    return Reply("too_large", error=f"the reply is over the limit of {limit:,} bytes (max_reply_bytes)")


def token_count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**40 else None


def text_or_none(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def pick(document: Any, path: str | None, default: Any = None) -> Any:
    return default if path is None else value_at(document, path_steps(path), default)


def reply_from(settings: HttpSystem | PythonSystem, document: Any, whole: str) -> Reply:
    """An application's answer, read along the paths that its settings give for the output and the usage."""
    reply = Reply("ok", whole)
    if settings.output_path:
        output = pick(document, settings.output_path, _ABSENT)
        if output is _ABSENT:
            reply.status, reply.error = "malformed", f"the reply has nothing at {settings.output_path}"
        elif output is None:
            reply.status, reply.error = "empty", f"the reply has null at {settings.output_path}"
        else:
            reply.output = output if isinstance(output, str) else canonical_json(output)
    reply.reasoning = text_or_none(pick(document, settings.reasoning_path)) or None
    return with_usage(reply, settings.usage, lambda path: pick(document, path))


def with_usage(reply: Reply, usage: UsagePaths, at: Callable[[str | None], Any]) -> Reply:
    reply.cached_input_tokens = token_count(at(usage.cached_input_tokens))
    reply.input_tokens = token_count(at(usage.input_tokens))
    reply.output_tokens = token_count(at(usage.output_tokens))
    reply.model = text_or_none(at(usage.model))
    cost = at(usage.cost)
    reply.cost = float(cost) if type(cost) in (int, float) and 0 <= cost < 2**40 else None
    return reply
