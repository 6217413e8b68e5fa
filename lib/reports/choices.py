"""A `choice` check's figures, worded once for every report."""

from collections import Counter
from typing import NamedTuple

from ...schemas.answer_checks import NOT_OPTIONS
from ...schemas.results import ChoiceSummary, RunSummary
from ..display.text import one_line
from .figures import Row, interval, share

MAX_IN_A_MATRIX = 15
_MISTAKES_NAMED = 3


class Matrix(NamedTuple):
    columns: list[str]
    rows: list[tuple[str, list[int]]]
    left_out: int
    """Outputs that are in no cell."""


def choice_rows(runs: list[RunSummary], check: str, most: int) -> list[Row]:
    """Macro F1, the commonest mistakes, and the `most` classes that fell furthest or, failing that, do worst."""
    sides = [run.choices.get(check) for run in runs]
    if not any(sides):
        return []

    def worst_first(name: str) -> tuple[float, float, str]:
        f1 = [side.classes[name].f1 if side and name in side.classes else 0 for side in sides]
        return f1[-1] - f1[0], f1[-1], name

    names = {name for side in sides if side for name in side.classes}
    rows = [Row("macro F1", ["" if not side or side.macro_f1 is None else f"{side.macro_f1:.4f}" for side in sides])]
    for name in sorted(sorted(names, key=worst_first)[:most]):
        for figure in ("precision", "recall"):
            rates = [getattr(side.classes[name], figure) if side and name in side.classes else None for side in sides]
            cells = [share(rate) if rate and rate.total else "no output" for rate in rates]
            bounds = [interval(rate) if rate else "" for rate in rates]
            cases = {"check": check, "result": "any", "actual" if figure == "precision" else "expected": name}
            rows.append(Row(f"{figure} of {one_line(name, 40)}", cells, bounds, cases))
    wrong = Counter(_mistakes(sides[-1]))
    for (expected, actual), _ in wrong.most_common(_MISTAKES_NAMED):
        cells = [f"{_mistakes(side).get((expected, actual), 0):,}" if side else "" for side in sides]
        cases = {"check": check, "result": "any", "expected": expected, "actual": actual}
        rows.append(Row(f"{one_line(expected, 40)} → {one_line(actual, 40)}", cells, cases=cases))
    return rows


def matrix(summary: ChoiceSummary) -> Matrix:
    """The classes with the most mistakes, where there are too many for a page."""
    confusion, wrong = summary.confusion, Counter(dict.fromkeys(summary.confusion, 0))
    for (expected, actual), outputs in _mistakes(summary).items():
        wrong.update({expected: outputs} | ({} if actual in NOT_OPTIONS else {actual: outputs}))
    shown = sorted(name for name, _ in wrong.most_common(MAX_IN_A_MATRIX))
    given = {actual for cells in confusion.values() for actual in cells}
    columns = [*shown, *(name for name in NOT_OPTIONS if name in given and name not in shown)]
    rows = [(name, [confusion[name].get(column, 0) for column in columns]) for name in shown if name in confusion]
    total = sum(sum(cells.values()) for cells in confusion.values())
    return Matrix(columns, rows, total - sum(sum(cells) for _, cells in rows))


def _mistakes(summary: ChoiceSummary | None) -> dict[tuple[str, str], int]:
    cells = summary.confusion.items() if summary else ()
    return {(expected, actual): n for expected, row in cells for actual, n in row.items() if actual != expected}
