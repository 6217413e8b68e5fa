"""Running a user's function. It runs on daemon threads, so one that hangs cannot keep the process alive."""

import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from threading import Thread
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from .replies import Draft, Reach, Reply, reach_of, too_large


class Runner:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._loop: asyncio.AbstractEventLoop | None = None

    async def reply(self, function: Callable[[], Any], draft: Draft, read: Callable[[Any], Reply]) -> Reply:
        """What `read` makes of the result of a function that is sync, async or a generator, or else how it failed."""
        pieces = _Pieces(draft, self._max_bytes)
        if inspect.iscoroutinefunction(function):
            result = self._call(function, pieces)
        else:
            result = await _on_new_thread(lambda: self._call(function, pieces))
        if isinstance(result, AsyncIterator) or inspect.isawaitable(result):
            result = await self._on_own_loop(result, pieces)
        if not isinstance(result, _Raised):
            return read(result)
        return too_large(self._max_bytes) if isinstance(result.error, _TooLarge) else _raised(result.error)

    def as_text(self, result: Any) -> Reply:
        try:
            text = result if isinstance(result, str) else to_json(result).decode()
        except PydanticSerializationError as error:
            return Reply("malformed", error=f"the function's result is not text or JSON: {error}")
        return too_large(self._max_bytes) if len(text.encode(errors="replace")) > self._max_bytes else Reply("ok", text)

    def close(self) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _call(self, function: Callable[[], Any], pieces: "_Pieces") -> Any:
        try:
            result = function()
            return pieces.joined(result) if isinstance(result, Iterator) else result
        except BaseException as error:  # sys.exit() in the application is its failure, not ours
            return _Raised(error)

    async def _on_own_loop(self, pending: Awaitable[Any] | AsyncIterator[Any], pieces: "_Pieces") -> Any:
        """On the caller's loop, a coroutine that blocks would also block its own timeout."""

        async def guarded() -> Any:
            try:
                result = pending if isinstance(pending, AsyncIterator) else await pending
                if isinstance(result, AsyncIterator):
                    return await pieces.joined_later(result)
                return pieces.joined(result) if isinstance(result, Iterator) else result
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


class _Pieces:
    """What a generator yields. It does its work as it is read, so that has to happen within the timeout too."""

    def __init__(self, draft: Draft, limit: int) -> None:
        self._draft, self._room = draft, limit
        self._all: list[Any] = []

    def joined(self, stream: Iterable[Any]) -> Any:
        for piece in stream:
            self._add(piece)
        return self._result()

    async def joined_later(self, stream: AsyncIterator[Any]) -> Any:
        async for piece in stream:
            self._add(piece)
        return self._result()

    def _add(self, piece: Any) -> None:
        # Counted as they come, or a generator that never ends would fill the memory after its call has timed out.
        self._room -= (len(piece) if isinstance(piece, str) else 0) or 1
        if self._room < 0:
            raise _TooLarge
        self._all.append(piece)
        self._draft.add(piece)

    def _result(self) -> Any:
        return ("".join(self._all) or None) if all(isinstance(piece, str) for piece in self._all) else self._all


class _TooLarge(Exception):
    pass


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
