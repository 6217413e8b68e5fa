"""A Python function as a system. It runs on daemon threads, so one that hangs cannot keep the process alive."""

import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from copy import deepcopy
from threading import Thread
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from ...schemas.errors import InputError
from ...schemas.systems import PythonSystem
from .importing import import_function
from .replies import Reach, Reply, reach_of, reply_from
from .secrets import Secrets
from .transport import parse_reply, too_large


class PythonClient:
    def __init__(self, settings: PythonSystem, secrets: Secrets, place: str) -> None:
        self._settings = settings
        self._params = secrets.revealed["params"]
        self._function = import_function(settings, place)
        try:
            inspect.signature(self._function).bind({}, **self._params)
        except TypeError as error:
            raise InputError(f"{place}: {settings.function} must take the case and the 'params': {error}") from error
        self._loop: asyncio.AbstractEventLoop | None = None

    def request(self, case: dict[str, Any]) -> dict[str, Any]:
        return case

    async def attempt(self, request: dict[str, Any]) -> Reply:
        case = deepcopy(request)  # a function that changes its argument must not change the next attempt's
        if inspect.iscoroutinefunction(self._function):
            result = self._call(case)
        else:
            result = await _on_new_thread(lambda: self._call(case))
        if isinstance(result, AsyncIterator):
            result = _joined_later(result)
        if inspect.isawaitable(result):
            result = await self._on_own_loop(result)
        return _raised(result.error) if isinstance(result, _Raised) else self._read(result)

    async def close(self) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _call(self, case: dict[str, Any]) -> Any:
        try:
            result = self._function(case, **self._params)
            return _joined(result) if isinstance(result, Iterator) else result
        except BaseException as error:  # sys.exit() in the application is its failure, not ours
            return _Raised(error)

    async def _on_own_loop(self, awaitable: Awaitable[Any]) -> Any:
        """On the caller's loop, a coroutine that blocks would also block its own timeout."""

        async def guarded() -> Any:
            try:
                result = await awaitable
                return _joined(result) if isinstance(result, Iterator) else result
            except BaseException as error:
                return _Raised(error)

        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            Thread(target=self._loop.run_forever, daemon=True).start()
        loop = self._loop
        try:
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(guarded(), loop))
        except asyncio.CancelledError:
            await self._abandon_if_blocked(loop)
            raise

    async def _abandon_if_blocked(self, loop: asyncio.AbstractEventLoop) -> None:
        """Later cases get a new loop, so that one stuck coroutine does not time them all out."""
        probe = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop))
        answered, _ = await asyncio.wait([probe], timeout=0.25)
        if not answered and self._loop is loop:
            self._loop = None

    def _read(self, result: Any) -> Reply:
        if result is None:
            return Reply("empty", error="the function returned None")
        try:
            text = result if isinstance(result, str) else to_json(result).decode()
        except PydanticSerializationError as error:
            return Reply("malformed", error=f"the function's result is not text or JSON: {error}")
        if len(text.encode(errors="replace")) > self._settings.max_reply_bytes:
            return too_large(self._settings.max_reply_bytes)
        return reply_from(self._settings, parse_reply(text), text)


def _joined(stream: Iterable[Any]) -> Any:
    """A generator does its work as it is read, so that has to happen within the timeout too."""
    pieces = list(stream)
    return ("".join(pieces) or None) if all(isinstance(piece, str) for piece in pieces) else pieces


async def _joined_later(stream: AsyncIterator[Any]) -> Any:
    return _joined([piece async for piece in stream])


class _Raised:
    def __init__(self, error: BaseException) -> None:
        self.error = error


def _raised(error: BaseException) -> Reply:
    frames = error.__traceback__ and error.__traceback__.tb_next  # without the frame that caught it
    summary = traceback.format_exception_only(error)[-1]
    trace = "".join(traceback.format_exception(type(error), error, frames, limit=-20))
    reply = Reply("exception", error=summary + trace, retryable=isinstance(error, ConnectionError | TimeoutError))
    # The providers' SDKs put the status on the error, and requests and httpx on its response.
    status = getattr(getattr(error, "response", None), "status_code", None) or getattr(error, "status_code", None)
    if type(status) is int and reach_of(status) is Reach.LIKELY_ALL:
        reply.reach, reply.http_status = Reach.LIKELY_ALL, status
    elif reply.retryable:
        reply.reach = Reach.MAYBE_ALL
    return reply


def _on_new_thread(call: Callable[[], Any]) -> Awaitable[Any]:
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()
    Thread(target=lambda: outcome.set_result(call()), daemon=True).start()
    return asyncio.wrap_future(outcome)
