"""index.html: a suite's runs over time, in one file. The workbench shows the same sections."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..display.wording import money, percent
from ..reports.lines import LineChart, Reading, line_chart
from ..reports.rendering import assets, templates_in
from .points import Point

TEMPLATES = Path(__file__).with_name("templates")
MAX_RUNS = 400
"""For each system: over a year of nights."""

_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "Pass rate": ("pass_rate", percent),
    "Latency, p95": ("latency_p95_ms", "{:,.0f} ms".format),
    "First token, p95": ("first_token_p95_ms", "{:,.0f} ms".format),
    "Cost of a run": ("cost", money),
}


class Run(NamedTuple):
    point: Point
    href: str
    figures: dict[str, str]
    changes: str


class Section(NamedTuple):
    system: str
    runs: list[Run]
    older: int
    figures: list[str]
    """Those that any run has."""
    charts: list[LineChart | None]


def render_index(suite: str, points: list[Point]) -> str:
    sections = sections_of(points, lambda point: f"{point.comparison_id}/report.html")
    return templates_in(TEMPLATES).get_template("index.html.j2").render(assets(), suite=suite, sections=sections)


def sections_of(points: list[Point], href: Callable[[Point], str]) -> list[Section]:
    """`points` are oldest first. The system that ran last comes first."""
    systems = dict.fromkeys(point.system for point in reversed(points))
    return [_section(system, [point for point in points if point.system == system], href) for system in systems]


def _section(system: str, points: list[Point], href: Callable[[Point], str]) -> Section:
    runs, last_full = [], None
    for point in points:
        values = {title: (getattr(point, field), word) for title, (field, word) in _FIGURES.items()}
        figures = {title: "" if value is None else word(value) for title, (value, word) in values.items()}
        runs.append(Run(point, href(point), figures, _changes(last_full, point) if last_full else ""))
        last_full = last_full if point.caveat else point
    runs = runs[-MAX_RUNS:]
    known = [title for title in _FIGURES if any(run.figures[title] for run in runs)]
    full = [run for run in runs if not run.point.caveat]
    return Section(system, runs, len(points) - len(runs), known, [_chart(title, full) for title in known if full[1:]])


def _changes(before: Point, now: Point) -> str:
    return ", ".join(
        f"{part} {before.versions.get(part, 'unset')} → {now.versions.get(part, 'unset')}"
        for part in before.versions | now.versions
        if before.versions.get(part) != now.versions.get(part)
    )


def _chart(title: str, runs: list[Run]) -> LineChart | None:
    field, word = _FIGURES[title]
    readings = [Reading(run.point.started_at, getattr(run.point, field), run.point.verdict, run.href) for run in runs]
    marks = [(run.point.started_at, run.changes) for run in runs if run.changes]
    return line_chart(title, {"": readings}, word, near_all=field == "pass_rate", marks=marks)
