"""Graded runs of the same cases, measured and put in order."""

from datetime import UTC, datetime
from math import inf

from ...schemas.plans import GradedRun
from ...schemas.rankings import RankedSystem, Ranking
from ...schemas.results import Estimate, RunSummary
from ...schemas.suite import Suite
from ...store.workspace import Workspace, sql_text
from ..comparison.differences import sums_of
from ..comparison.summaries import summarize
from ..comparison.tables import Scope, Side, load_candidate
from ..statistics.ranking import corrected_confidence, dominates
from .notes import notes_on, warnings_on


def rank_graded(
    space: Workspace, suite: Suite, runs: list[GradedRun], reveal: bool
) -> tuple[Ranking, list[RunSummary]]:
    """The summaries are in the order of `runs`."""
    scope, first = load_candidate(space, suite, runs[0], reveal), runs[0].run
    sides = [scope.candidate, *(scope.load(f"variant_{number}", run) for number, run in enumerate(runs[1:]))]
    summaries = [summarize(scope, side) for side in sides]
    rows = [_row(scope, side, summary) for side, summary in zip(sides, summaries, strict=True)]
    # Without these, a retriever that finds nothing would tie with the best, and be the cheapest.
    scores = [
        name
        for name in summaries[0].checks
        if name not in runs[0].silent_checks and any(row.checks[name].scored for row in rows)
    ]
    rows.sort(key=lambda row: (-row.passed, row.critical_failures, -sum(_means(row, scores)), _price(row)))

    confidence = corrected_confidence(len(rows), 1 + len(scores))
    side_of = {side.graded.run.run_id: side for side in sides}
    for row in rows[1:]:
        pair = scope, side_of[row.run_id], side_of[rows[0].run_id]
        row.difference = _difference(*pair, None, confidence)
        row.lower_scores = [name for name in scores if _is_below(_difference(*pair, name, confidence))]
        row.tied_with_best = not (_is_below(row.difference) or row.lower_scores)
    for row in rows:
        row.beaten_by = [other.run_id for other in rows if _beats(other, row, scores)]
    assert first.request.ranking
    ranking = Ranking(
        ranking_id=first.request.ranking.ranking_id,
        suite=first.suite,
        created_at=datetime.now(UTC),
        dataset_version=first.dataset_version,
        partial=first.partial,
        trials=first.trials,
        scores=scores,
        confidence=confidence,
        systems=rows,
        cheapest=_cheapest(rows, scores),
        revealed=reveal,
        warnings=[],
        notes=notes_on(scope, runs),
    )
    ranking.warnings = list(warnings_on(scope, ranking, runs, summaries))
    return ranking, summaries


def _row(scope: Scope, side: Side, summary: RunSummary) -> RankedSystem:
    run = side.graded.run
    assert run.request.ranking
    critical_failures = scope.space.value(
        f"""
        SELECT count(*) FROM {side.cases} JOIN {scope.labels} USING (case_id)
        WHERE (critical AND outcome <> 'pass') OR (failed_checks | skipped_checks | undecided_checks) & $checks::HUGEINT > 0
        """,
        checks=str(scope.critical_checks),
    )
    shared = {name: value for name, value in summary if name in RankedSystem.model_fields and name != "cost"}
    return RankedSystem(
        **shared,
        name=run.request.ranking.name,
        params=run.asked_params,
        total=summary.cases,
        critical_failures=critical_failures,
        cost=summary.cost.of_all_answers,
        spent=summary.cost.total,
    )


def _difference(scope: Scope, side: Side, best: Side, check: str | None, confidence: float) -> Estimate:
    """Of the pass rate, or of a check's mean. A case to which the check applies for the best alone scores 0."""

    def by_case(of: Side) -> str:
        if check is None:
            return f"SELECT case_id, (outcome = 'pass')::DOUBLE AS figure FROM {of.cases}"
        return f"""
            SELECT case_id, avg(coalesce(score, 0)) AS figure FROM {of.grades}
            WHERE check_name = {sql_text(check)} AND outcome <> 'not_applicable' GROUP BY case_id
        """

    paired = f"""
        SELECT cluster, category, coalesce(own.figure, 0) AS now, best.figure AS before, 0 AS now_unknown, 0 AS before_unknown
        FROM {scope.labels} JOIN ({by_case(best)}) AS best USING (case_id) LEFT JOIN ({by_case(side)}) AS own USING (case_id)
    """
    if not (sums := sums_of(scope, paired, "observed").get(None)):
        return Estimate()
    low, high = sums.interval(confidence)
    return Estimate(value=sums.mean, low=low, high=high)


def _is_below(difference: Estimate) -> bool:
    return (difference.high or 0) < 0


def _means(row: RankedSystem, scores: list[str]) -> list[float]:
    return [row.checks[name].mean or 0 for name in scores]


def _price(row: RankedSystem) -> float:
    """As if every call had been answered, or a variant would save by crashing."""
    answered = 1 - (row.error_rate.value or 0)
    return inf if row.cost is None or not answered else row.cost / answered


def _beats(one: RankedSystem, other: RankedSystem, scores: list[str]) -> bool:
    # Other passes do not make up for a critical failure.
    if one.cost is None or other.cost is None or one.critical_failures > other.critical_failures:
        return False
    return dominates(*([row.passed, *_means(row, scores), -_price(row)] for row in (one, other)))


def _cheapest(rows: list[RankedSystem], scores: list[str]) -> str | None:
    """None where one that is as good has no cost, since that one may be cheaper."""
    tied = [row for row in rows if row.tied_with_best and not row.critical_failures]
    good = [row for row in tied if row.passed > row.unchecked or any(_means(row, scores))]
    return None if not good or any(row.cost is None for row in good) else min(good, key=_price).run_id
