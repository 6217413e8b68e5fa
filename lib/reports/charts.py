"""The rows and bars of the page's charts."""

from math import log10
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from ...schemas.results import Comparison
from ...schemas.values import as_output, flattened
from .figures import Row, duration, sides
from .records import Records

_BINS_PER_DECADE = 8
_MIN_BINS = 10
_MAX_SETTINGS = 20
_LEAD_IN = 200


class Bar(NamedTuple):
    side: str
    x: float
    width: float
    height: float
    """Like the two before it, in percent of the chart."""
    title: str


class Histogram(NamedTuple):
    bars: list[Bar]
    ticks: list[tuple[float, str]]
    query: str


def latency_histogram(records: Records) -> Histogram | None:
    """Each side's share of calls in bins of equal ratio, so that a slow tail stays in view."""
    timed = [side for side, run in sides(records.comparison).items() if run.latency_ms.max is not None]
    if not timed:
        return None
    query = records.query("histogram", bins_per_decade=_BINS_PER_DECADE)
    rows = [row for row in records.space.rows(query) if row["side"] in timed]
    totals = {side: sum(row["calls"] for row in rows if row["side"] == side) for side in timed}
    first, last = min(row["bin"] for row in rows), max(row["bin"] for row in rows)
    bins = max(last - first + 1, _MIN_BINS)
    tallest = max(row["calls"] / totals[row["side"]] for row in rows)
    width = 100 / bins / (len(totals) + 0.5)

    def edge(bin: int) -> str:
        return duration(10 ** (bin / _BINS_PER_DECADE))

    bars = [
        Bar(
            side=row["side"],
            x=100 * (row["bin"] - first) / bins + width * (0.25 + list(totals).index(row["side"])),
            width=width,
            height=max(100 * row["calls"] / totals[row["side"]] / tallest, 1),
            title=f"{row['side']}: {row['calls']:,} of {totals[row['side']]:,}, {edge(row['bin'])} to {edge(row['bin'] + 1)}",
        )
        for row in rows
    ]
    return Histogram(bars, _ticks(first, bins), query)


def _ticks(first: int, bins: int) -> list[tuple[float, str]]:
    """Round times along the axis, fewer to a decade where there are many decades."""
    steps = (1, 2, 5) if bins <= 2 * _BINS_PER_DECADE else (1, 3) if bins <= 3 * _BINS_PER_DECADE else (1,)
    times = [step * 10.0**power for power in range(-1, 8) for step in steps]
    places = [(100 * (_BINS_PER_DECADE * log10(ms) - first) / bins, duration(ms)) for ms in times]
    return [(x, label) for x, label in places if 0 <= x <= 88]


def categories_by_urgency(comparison: Comparison) -> list[str]:
    """Those that lost the most cases first, then those that fail the most."""
    now = comparison.candidate.categories
    before = comparison.baseline.categories if comparison.baseline else {}

    def urgency(name: str) -> tuple[int, int, str]:
        rate = now[name].pass_rate
        lost = before[name].pass_rate.count - rate.count if name in before else 0
        return -lost, rate.count - rate.total, name

    return sorted(now, key=urgency)


def system_rows(comparison: Comparison) -> list[Row]:
    """Every version, and the settings in which the two systems differ."""
    runs = list(sides(comparison).values())
    rows = [Row("System", [run.system for run in runs])]
    for part in sorted({part for run in runs for part in run.versions}):
        rows.append(Row(f"{part.capitalize()} version", [run.versions.get(part, "not given") for run in runs]))
    if any(run.reply_models for run in runs):
        rows.append(Row("Model that replied", [", ".join(run.reply_models) or "not given" for run in runs]))
    rows.append(Row("Trials a case", [f"{run.trials:,}" for run in runs]))
    settings = [{name: as_output(value) for name, value in flattened(run.settings).items()} for run in runs]
    differing = [
        Row(name, _from_first_difference(values))
        for name in sorted({name for own in settings for name in own})
        if len(set(values := [own.get(name, "not set") for own in settings])) > 1
    ]
    return rows + differing[:_MAX_SETTINGS]


def _from_first_difference(texts: list[str]) -> list[str]:
    """Two long prompts may differ only past the part that the page has room for."""
    start = Prefix.similarity(*texts) - _LEAD_IN
    return [f"…{text[start:]}" for text in texts] if start > 0 else texts
