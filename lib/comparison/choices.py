"""A `choice` check's confusion matrix, and what follows from it."""

from collections import Counter, defaultdict
from statistics import fmean

from ...schemas.answer_checks import NOT_OPTIONS, OPTIONS_JOINED_BY, Choice
from ...schemas.results import ChoiceSummary, ClassScores
from ..statistics.intervals import rate
from .tables import Scope, Side


def choice_summaries(scope: Scope, side: Side) -> dict[str, ChoiceSummary]:
    checks = [check for check in scope.suite.checks if isinstance(check, Choice)]
    return {check.name: whole for check in checks if (whole := by_category(scope, side, check, False).get(None))}


def by_category(scope: Scope, side: Side, check: Choice, each: bool) -> dict[str | None, ChoiceSummary]:
    """The whole run's is under None, and with `each`, a category's under its name."""
    cells = defaultdict(list)
    for category, *cell in scope.space.run(
        f"""
        SELECT category, expected, actual, count(*), sum(cluster_size)::DOUBLE * $trials
        FROM {side.grades} JOIN {scope.labels} USING (case_id) WHERE check_name = $check AND expected IS NOT NULL
        GROUP BY expected, actual, ROLLUP (category) HAVING category IS NULL OR $each ORDER BY ALL NULLS FIRST
        """,
        check=check.name,
        trials=side.graded.run.trials,
        each=each,
    ):
        cells[category].append(cell)
    return {category: _summary(own, check.multiple) for category, own in cells.items()}


def _summary(cells: list[tuple[str, str, int, float]], multiple: bool) -> ChoiceSummary:
    def named(cell: str) -> set[str]:
        return set(cell.split(OPTIONS_JOINED_BY) if multiple else [cell]).difference(NOT_OPTIONS)

    confusion: dict[str, dict[str, int]] = defaultdict(dict)
    right, wanted, given = Counter[str](), Counter[str](), Counter[str]()
    wanted_weight, given_weight = defaultdict(float), defaultdict(float)
    for expected, actual, outputs, weight in cells:
        confusion[expected][actual] = outputs
        right.update(dict.fromkeys(named(expected) & named(actual), outputs))
        for cell, counts, weights in ((expected, wanted, wanted_weight), (actual, given, given_weight)):
            for name in named(cell):
                counts[name] += outputs
                weights[name] += weight
    classes = {
        name: ClassScores(
            precision=rate(right[name], given[name], given_weight[name]),
            recall=rate(right[name], wanted[name], wanted_weight[name]),
            f1=2 * right[name] / (given[name] + wanted[name]),
        )
        for name in sorted(wanted | given)
    }
    macro_f1 = fmean(scores.f1 for scores in classes.values()) if classes else None
    return ChoiceSummary(confusion=confusion, classes=classes, macro_f1=macro_f1)
