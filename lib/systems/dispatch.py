"""Making many calls at once, on an event loop of their own."""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from threading import Event, Thread
from typing import Any

from ...schemas.systems import CalledSystem
from .attempts import Caller, Stopping, output_row
from .breaker import Breaker
from .clients import open_client, sent_fields
from .pacing import Pacer
from .replies import ANSWERED
from .secrets import Secrets

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

_POLL_S = 0.05
_GRACE_S = 5
"""How long an interrupted run waits for the answers that it has already asked for."""


class Dispatcher:
    """Works on a thread, which leaves the caller's free to store rows and to take signals."""

    def __init__(
        self,
        settings: CalledSystem,
        place: str,
        has_ever_answered: bool,
        answered_case: dict[str, Any] | None,
        budget: float | None,
    ) -> None:
        self.rows: deque[dict[str, Any]] = deque()
        """Finished calls, for the owner to take."""
        self.done = Event()
        self.stop_cause: str | None = None
        self.error: BaseException | None = None
        self.hold_after = float("inf")
        """No call starts after this monotonic time. The owner moves it on for as long as it can store rows."""
        self._settings, self._budget = settings, budget
        self._secrets = Secrets(settings, place)
        self._client = open_client(settings, self._secrets, place)
        self._breaker = Breaker(has_ever_answered)
        self._answered_case, self._probing = answered_case, False
        self._stop = asyncio.Event()
        self._abandon_at = float("inf")

    def start(self, planned: Iterator[dict[str, Any]]) -> None:
        Thread(target=self._run, args=(planned,), daemon=True).start()

    def interrupt(self) -> None:
        self._abandon_at = time.monotonic() + _GRACE_S
        self._stop.set()

    def _run(self, planned: Iterator[dict[str, Any]]) -> None:
        try:
            with asyncio.Runner(loop_factory=new_event_loop) as runner:
                runner.run(self._call_all(planned))
        except BaseException as error:
            self.error = error
        finally:
            self.done.set()

    async def _call_all(self, planned: Iterator[dict[str, Any]]) -> None:
        settings = self._settings
        pacer = Pacer(settings.concurrency, settings.requests_per_minute)
        callers = [
            Caller(self._client, settings, self._secrets, pacer, self._stop) for _ in range(settings.concurrency)
        ]
        workers = {asyncio.create_task(self._work(caller, planned)): caller for caller in callers}
        running = set(workers)
        while running:
            _, running = await asyncio.wait(running, timeout=_POLL_S)
            if self._stop.is_set():
                for worker in running:
                    if not workers[worker].in_attempt or time.monotonic() > self._abandon_at:
                        worker.cancel()
        if not self._stop.is_set() and (cause := self._breaker.cause_to_stop_at_end()):
            with suppress(Stopping):
                await self._stop_unless_it_answers(callers[0], cause)
        if not self._stop.is_set():
            self.rows.extend(self._breaker.release_all())
        await self._client.close()

    async def _work(self, caller: Caller, planned: Iterator[dict[str, Any]]) -> None:
        try:
            with suppress(Stopping):
                for row in planned:
                    while time.monotonic() > self.hold_after:
                        await asyncio.sleep(_POLL_S)
                    if self._budget is not None and self._budget <= 0:
                        self._halt(f"it reached its max_cost of {self._settings.max_cost:g}; raise that to go on")
                    await self._call(caller, row)
        except Exception as error:
            self.error = self.error or error
            self._stop.set()

    async def _call(self, caller: Caller, planned: dict[str, Any]) -> None:
        replies = await caller.call(self._client.request(sent_fields(planned)))
        last = replies[-1]
        self.rows.extend(
            self._breaker.admit(output_row(planned, replies), last, caller.attempt_started, time.perf_counter())
        )
        if last.status == "ok":
            self._answered_case = planned
        if self._budget is not None:
            self._budget -= last.cost or 0
            if last.cost is None and last.status in ANSWERED:
                self._halt("a reply gave no usage, so max_cost cannot be kept; remove max_cost to go on")
        if not self._probing and (cause := self._breaker.cause_to_stop()):
            await self._stop_unless_it_answers(caller, cause)

    async def _stop_unless_it_answers(self, caller: Caller, cause: str) -> None:
        """Ask once more for a case that was answered: a run must not stop for ever on cases that are always refused."""
        if self._answered_case and self._breaker.may_be_the_cases:
            self._probing = True
            replies = await caller.call(self._client.request(sent_fields(self._answered_case)))
            self._probing = False
            if replies[-1].status in ANSWERED:
                self.rows.extend(self._breaker.release_all())
                return
        self._halt(cause)
        self.interrupt()

    def _halt(self, cause: str) -> None:
        self.stop_cause = self.stop_cause or cause
        self._stop.set()
