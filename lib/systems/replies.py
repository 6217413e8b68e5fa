"""How an attempt ended, and what every type of system offers."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from ...schemas.systems import HttpSystem, PythonSystem
from ...schemas.values import Status, canonical_json, path_steps, value_at

_ABSENT = object()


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


ANSWERED: tuple[Status, ...] = ("ok", "empty", "truncated", "refused")
"""The statuses of a system that did the work, and so will charge for it."""


class Client(Protocol):
    def request(self, case: dict[str, Any]) -> dict[str, Any]:
        """What would be sent for a case's sent fields."""
        ...

    async def attempt(self, request: dict[str, Any]) -> Reply: ...

    async def close(self) -> None: ...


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
    usage = settings.usage
    reply.input_tokens = token_count(pick(document, usage.input_tokens))
    reply.output_tokens = token_count(pick(document, usage.output_tokens))
    reply.model = text_or_none(pick(document, usage.model))
    cost = pick(document, usage.cost)
    reply.cost = float(cost) if type(cost) in (int, float) and 0 <= cost < 2**40 else None
    return reply
