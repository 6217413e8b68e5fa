"""When the next attempt may start: within the rate, and within a concurrency that follows the server's 429s."""

import asyncio
import time
from collections import deque

from tenacity import RetryCallState, wait_random_exponential

from .replies import Reply

_CAUTIOUS_FOR_S = 5
"""For this long after a 429, the limit grows by one a round trip rather than by half."""
_RETRY_HEADROOM = 2
_BACK_OFF = wait_random_exponential(multiplier=0.5, min=0.1, max=30)


def back_off_s(state: RetryCallState, asked_s: float | None) -> float:
    back_off = _BACK_OFF(state)
    # A little jitter on top, or all who were told the same time come back at once.
    return asked_s + min(back_off, 1) / 4 if asked_s else back_off


class Pacer:
    def __init__(self, concurrency: int, requests_per_minute: float | None) -> None:
        self.limit = float(concurrency)
        self._ceiling = concurrency
        self._in_flight = 0
        self._waiting: deque[tuple[int, asyncio.Future[None]]] = deque()
        self._spacing_s = 60 / requests_per_minute if requests_per_minute else 0
        self._next_start = 0.0
        self._last_refusal = -float("inf")

    async def acquire(self, was_refused: bool) -> None:
        """Wait for a turn. A call that has had a 429 waits for spare room, so that fresh ones probe the limit."""
        headroom = _RETRY_HEADROOM if was_refused else 0
        if self._waiting or not self._has_room(headroom):
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append((headroom, turn))
            await turn
        else:
            self._in_flight += 1
        now = time.monotonic()
        start = max(now, self._next_start)
        self._next_start = start + self._spacing_s
        if start > now:
            await asyncio.sleep(start - now)

    def release(self, reply: Reply | None, pause_s: float = 0) -> None:
        """End a turn. `pause_s` holds back every call, since a rate limit is on the key and not on the case."""
        self._in_flight -= 1
        if reply and reply.http_status in (429, 529):
            self.limit = max(1, self.limit - 1)
            self._last_refusal = time.monotonic()
            self._next_start = max(self._next_start, self._last_refusal + pause_s)
        elif self.limit < self._ceiling:
            cautious = time.monotonic() - self._last_refusal < _CAUTIOUS_FOR_S
            self.limit = min(self._ceiling, self.limit + (1 / self.limit if cautious else 0.5))
        while self._waiting and self._has_room(self._waiting[0][0]):
            _, turn = self._waiting.popleft()
            if not turn.cancelled():
                self._in_flight += 1
                turn.set_result(None)

    def _has_room(self, headroom: int) -> bool:
        return self._in_flight < max(1, int(self.limit) - headroom)
