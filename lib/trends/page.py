"""index.html: a suite's runs over time, in one file with no script."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined, Template

from ..display.wording import count, percent
from .points import Point

MAX_RUNS = 400
"""For each system: over a year of nights."""


class Figure(NamedTuple):
    title: str
    field: str
    word: Callable[[float], str]


FIGURES = (
    Figure("Pass rate", "pass_rate", percent),
    Figure("Latency, p95", "latency_p95_ms", "{:,.0f} ms".format),
    Figure("First token, p95", "first_token_p95_ms", "{:,.0f} ms".format),
    Figure("Cost of a run", "cost", "{:.4g}".format),
)


class Run(NamedTuple):
    point: Point
    when: str
    x: float
    """In percent of a chart."""
    figures: list[str]
    changes: str


class Chart(NamedTuple):
    title: str
    dots: list[tuple[Run, float, str]]
    """Each with its height in percent, and its figure in words."""
    line: str
    ticks: list[str]


class Section(NamedTuple):
    system: str
    runs: list[Run]
    older: int
    charts: list[Chart]


def render_index(suite: str, points: list[Point]) -> str:
    newest_first = dict.fromkeys(point.system for point in reversed(points))
    sections = [_section(system, [point for point in points if point.system == system]) for system in newest_first]
    return _template().render(suite=suite, sections=sections, figures=FIGURES, count=count)


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("index.html.j2").read_text("utf-8"))


def _section(system: str, points: list[Point]) -> Section:
    changed, last_full = [], None
    for point in points:
        changed.append(_changes(last_full, point) if last_full else "")
        last_full = last_full if point.caveat else point
    shown = list(zip(points, changed, strict=True))[-MAX_RUNS:]
    first = shown[0][0].started_at
    span = points[-1].started_at - first
    runs = [
        Run(
            point,
            when=f"{point.started_at:%Y-%m-%d %H:%M}",
            x=round(100 * ((point.started_at - first) / span), 2) if span else 50,
            figures=["" if (value := getattr(point, each.field)) is None else each.word(value) for each in FIGURES],
            changes=changes,
        )
        for point, changes in shown
    ]
    charts = [chart for number in range(len(FIGURES)) if (chart := _chart(number, runs))]
    return Section(system, runs, len(points) - len(runs), charts)


def _changes(before: Point, now: Point) -> str:
    return ", ".join(
        f"{part} {before.versions.get(part, 'unset')} → {now.versions.get(part, 'unset')}"
        for part in before.versions | now.versions
        if before.versions.get(part) != now.versions.get(part)
    )


def _chart(number: int, runs: list[Run]) -> Chart | None:
    figure = FIGURES[number]
    values = [(run, getattr(run.point, figure.field)) for run in runs if run.figures[number] and not run.point.caveat]
    if not values:
        return None
    low, high = 0, max(value for _, value in values) * 1.1 or 1
    if figure.field == "pass_rate":
        low, high = min(int(min(value for _, value in values) * 10), 9) / 10, 1
    dots = [(run, round(100 * (high - value) / (high - low), 2), run.figures[number]) for run, value in values]
    line = " ".join(f"{run.x},{y}" for run, y, _ in dots)
    return Chart(figure.title, dots, line, [figure.word(value) for value in (high, (low + high) / 2, low)])
