"""What a program that runs Passline lends to a run: functions that no file holds, and its event loop."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING, Any

from ...schemas.errors import InputError

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

GIVEN = "_given:"
"""Opens the reference to such a function, where a module's name would stand."""

NO_FILE = "the arguments of passline.api"
"""In place of a suite's path."""


@dataclass(frozen=True)
class Host:
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    loop: "AbstractEventLoop | None" = None
    """Where async functions run, so that the clients that were made on it work."""
    has_no_file: bool = False
    """No suite file says all that is run, so only the program can resume it."""
    cancelled: Event = field(default_factory=Event)


_NONE = Host()
HOST: ContextVar[Host] = ContextVar("host", default=_NONE)


def given_function(reference: str, place: str) -> Callable[..., Any] | None:
    """None for the reference to a module's function."""
    if not reference.startswith(GIVEN):
        return None
    if reference not in (functions := HOST.get().functions):
        raise InputError(f"{place}: {reference} was given to passline.api, and only that call can run it")
    return functions[reference]
