"""A figure over time, as lines.html.j2 draws it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from math import floor, log10
from typing import NamedTuple

MAX_SERIES = 6
"""As many as there are colours."""


class Reading(NamedTuple):
    at: datetime
    value: float | None
    tone: str = ""
    href: str | None = None


class Dot(NamedTuple):
    x: float
    y: float
    """Both in percent of the chart."""
    words: str
    reading: Reading


class LineChart(NamedTuple):
    title: str
    series: dict[str, list[Dot]]
    ticks: list[str]
    dates: list[str]
    marks: list[tuple[float, str]]


def line_chart(
    title: str,
    series: dict[str, list[Reading]],
    word: Callable[[float], str],
    near_all: bool = False,
    marks: Sequence[tuple[datetime, str]] = (),
    dated: str = "%Y-%m-%d %H:%M",
) -> LineChart | None:
    """None if no value is known. A share that should be `near_all` has an axis that ends at 100%, and any other begins at 0."""
    values = [reading.value for readings in series.values() for reading in readings if reading.value is not None]
    if not values:
        return None
    times = [reading.at for readings in series.values() for reading in readings]
    first, span = min(times), max(times) - min(times)
    low, high = (min(int(min(values) * 10), 9) / 10, 1) if near_all else (0, _round_above(max(values)))

    def x(at: datetime) -> float:
        return round(100 * ((at - first) / span), 2) if span else 50

    dots = {
        name: [
            Dot(
                x(each.at),
                round(100 * (high - each.value) / (high - low), 2),
                f"{each.at:{dated}}: {word(each.value)}",
                each,
            )
            for each in readings
            if each.value is not None
        ]
        for name, readings in series.items()
    }
    ticks = [word(value) for value in (high, (low + high) / 2, low)]
    dates = list(dict.fromkeys(f"{at:{dated}}" for at in (first, first + span)))
    return LineChart(title, dots, ticks, dates, [(x(at), words) for at, words in marks])


def _round_above(value: float) -> float:
    """A round number whose half is round too."""
    decade = 10.0 ** floor(log10(value)) if value > 0 else 1
    return next(step * decade for step in (1, 2, 3, 4, 6, 8, 10, 20) if step * decade > value)
