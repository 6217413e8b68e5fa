"""Telling a fault of the set-up from a failed case, so that a wrong key does not fail a million cases."""

from typing import Any

from .replies import Reach, Reply

_STREAK = 8
_STREAK_OF_ANY_ERROR = 100
_FROM_A_BAD_SETUP_TOO = (400, 422, 502, 503, 504)
"""A wrong parameter gives the first two, and a dead host behind a gateway the others."""


class Breaker:
    """Holds back failures that may be the set-up's. If the run stops they are never stored, so `resume` asks again."""

    def __init__(self, has_ever_answered: bool) -> None:
        self._has_ever_answered = has_ever_answered
        self._held: list[tuple[float, Reply, dict[str, Any]]] = []

    def admit(self, row: dict[str, Any], reply: Reply, started: float, ended: float) -> list[dict[str, Any]]:
        """The rows that can now be stored."""
        rejected = reply.status in ("timeout", "connection_error") or reply.http_status in _FROM_A_BAD_SETUP_TOO
        if reply.reach is not Reach.CASE or (rejected and not self._has_ever_answered):
            self._held.append((ended, reply, row))
            return []
        self._has_ever_answered = True
        if not self._held:
            return [row]
        # A call that was already under way says nothing about the time since the failure.
        cleared = [
            held for failed_at, failure, held in self._held if failed_at < started or failure.reach is Reach.CASE
        ]
        self._held = [entry for entry in self._held if entry[0] >= started and entry[1].reach is not Reach.CASE]
        return [*cleared, row]

    def cause_to_stop(self) -> str | None:
        if len(self._held) < _STREAK:
            return None
        failures = self._decisive()
        if len(failures) >= _STREAK:
            return failures[-1].error
        if not self._has_ever_answered and len(self._held) >= _STREAK_OF_ANY_ERROR:
            return f"the first {_STREAK_OF_ANY_ERROR} calls all failed, the last with {self._held[-1][1].error}"
        return None

    def cause_to_stop_at_end(self) -> str | None:
        return next((reply.error for reply in self._decisive()), None)

    @property
    def may_be_the_cases(self) -> bool:
        """Whether one answer now would show that the held failures were the cases' own."""
        return all(reply.reach is not Reach.ALL for _, reply, _ in self._held)

    def _decisive(self) -> list[Reply]:
        reaches = (Reach.ALL, Reach.LIKELY_ALL) + (() if self._has_ever_answered else (Reach.MAYBE_ALL,))
        return [reply for _, reply, _ in self._held if reply.reach in reaches]

    def release_all(self) -> list[dict[str, Any]]:
        held, self._held = self._held, []
        return [row for _, _, row in held]
