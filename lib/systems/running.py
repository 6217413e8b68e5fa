"""Running a user's function. It runs on daemon threads, so one that hangs cannot keep the process alive."""

import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from .host import HOST
from .pieces import Pieces, Unusable
from .replies import Reach, Reply, reach_of, too_large


class Runner:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._loop: asyncio.AbstractEventLoop | None = None
        self._hosts_loop = HOST.get().loop

    async def reply(self, function: Callable[[], Any], pieces: Pieces, read: Callable[[Any], Reply]) -> Reply:
        """What `read` makes of the result of a function that is sync, async or a generator, or else how it failed."""
        if inspect.iscoroutinefunction(function):
            result = self._call(function, pieces)
        else:
            result = await _on_new_thread(lambda: self._call(function, pieces))
        if isinstance(pieces.generator_in(result), AsyncIterator) or inspect.isawaitable(result):
            result = await self._on_own_loop(result, pieces)
        if not isinstance(result, _Raised):
            return read(result)
        return result.error.reply if isinstance(result.error, Unusable) else _raised(result.error)

    def as_text(self, result: Any) -> Reply:
        try:
            text = result if isinstance(result, str) else to_json(result).decode()
        except PydanticSerializationError as error:
            return Reply("malformed", error=f"the function's result is not text or JSON: {error}")
        return too_large(self._max_bytes) if len(text.encode(errors="replace")) > self._max_bytes else Reply("ok", text)

    def close(self) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _call(self, function: Callable[[], Any], pieces: Pieces) -> Any:
        try:
            return pieces.read(function())
        except BaseException as error:  # sys.exit() in the application is its failure, not ours
            return _Raised(error)

    async def _on_own_loop(self, pending: Any, pieces: Pieces) -> Any:
        """On the caller's loop, a coroutine that blocks would also block its own timeout."""

        async def guarded() -> Any:
            try:
                return await pieces.read_later(await pending if inspect.isawaitable(pending) else pending)
            except BaseException as error:
                return _Raised(error)

        if self._hosts_loop:
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(guarded(), self._hosts_loop))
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
