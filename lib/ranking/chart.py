"""Quality against cost, in percent of the chart's width and height."""

from collections.abc import Callable
from math import ceil, floor, log10
from typing import NamedTuple

from ...schemas.rankings import RankedSystem, Ranking
from ..display.wording import money

_WIDEST_LINEAR_RATIO = 30
_MARGIN = 4
_CROWDED = 4
"""Dots that are closer than this share one label."""


class Dot(NamedTuple):
    row: RankedSystem
    x: float
    y: float
    low: float
    high: float
    places: list[int]
    """Its own in the table, and those of the dots beside it. Empty where another dot has the label."""


class Chart(NamedTuple):
    dots: list[Dot]
    frontier: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    is_logarithmic: bool


def quality_by_cost(ranking: Ranking) -> Chart | None:
    priced = [(place, row, row.cost) for place, row in enumerate(ranking.systems, 1) if row.cost is not None]
    if not priced:
        return None
    least, most = min(cost for *_, cost in priced), max(cost for *_, cost in priced)
    is_logarithmic = 0 < least < most / _WIDEST_LINEAR_RATIO
    across, ticks = _logarithmic(least, most) if is_logarithmic else _linear(most or 1)
    bottom = min(floor(min(row.pass_rate.low or 0 for _, row, _ in priced) * 5), 4) / 5

    def down(share: float | None) -> float:
        return round(100 * (1 - (share or 0)) / (1 - bottom), 2)

    dots: list[Dot] = []
    for place, row, cost in priced:
        rate = row.pass_rate
        dot = Dot(row, _inset(across(cost)), down(rate.value), down(rate.low), down(rate.high), [])
        near = (each for each in dots if each.places and max(abs(each.x - dot.x), abs(each.y - dot.y)) < _CROWDED)
        next(near, dot).places.append(place)
        dots.append(dot)
    frontier = " ".join(f"{x},{y}" for x, y in sorted((dot.x, dot.y) for dot in dots if not dot.row.beaten_by))
    shares = [bottom + (1 - bottom) * quarter / 4 for quarter in range(5)]
    return Chart(
        dots,
        frontier,
        [(_inset(across(tick)), money(tick)) for tick in ticks],
        [(down(share), f"{share:.0%}") for share in shares],
        is_logarithmic,
    )


def _inset(share: float) -> float:
    return round(_MARGIN + share * (100 - 2 * _MARGIN), 2)


def _linear(most: float) -> tuple[Callable[[float], float], list[float]]:
    unit = 10.0 ** floor(log10(most / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if 4 * unit * factor >= most * (1 - 1e-9))
    steps = ceil(most / step - 1e-9)
    return lambda cost: cost / (steps * step), [step * number for number in range(steps + 1)]


def _logarithmic(least: float, most: float) -> tuple[Callable[[float], float], list[float]]:
    first, last = floor(log10(least)), ceil(log10(most))
    powers = range(first, last + 1, ceil((last - first) / 4))
    return lambda cost: (log10(cost) - first) / (last - first), [10.0**power for power in powers]
