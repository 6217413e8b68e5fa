"""The parts of a streamed output besides its text."""

from typing import Any

from ...schemas.layout import EARLIER_EVENTS


class FurtherParts:
    """Each has its last value. A list or an object that it replaced is kept too, since the asker has seen it."""

    def __init__(self) -> None:
        self.latest: dict[str, Any] = {}
        self._replaced: list[tuple[str, Any]] = []

    def report(self, name: str, value: Any) -> None:
        before = self.latest.setdefault(name, value)
        if value is not None:
            self.latest[name] = value
            if not _holds(value, before):
                self._replaced.append((name, before))

    def beside(self, answer: str) -> dict[str, Any]:
        earlier = [{name: value} for name, value in self._replaced if not _holds(self.latest[name], value)]
        return {"answer": answer} | self.latest | ({EARLIER_EVENTS: earlier} if earlier else {})


def _holds(later: Any, earlier: Any) -> bool:
    """Whether nothing is lost with the earlier value. A count or a state only moves on."""
    if isinstance(later, list) and isinstance(earlier, list):
        return later[: len(earlier)] == earlier or all(item in later for item in earlier)
    return earlier in (None, later) or not (isinstance(earlier, list | dict) or isinstance(later, list | dict))
