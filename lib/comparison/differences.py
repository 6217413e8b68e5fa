"""Paired differences between the two runs, of the pass rate or of a check's mean."""

from typing import Literal

from ...schemas.results import Difference, Differences
from ...store.workspace import sql_text
from ..statistics.intervals import PairedSums
from .tables import Pair, Scope, sql

Reading = Literal["observed", "worst", "best"]

# With more trials a case has more chances to fail, so runs with unequal trials are compared by share of passes.
_PASS_RATE = """
    SELECT cluster, category, trials = baseline_trials AND NOT {by_trial} AS whole,
           if(whole, (outcome = 'pass')::DOUBLE, passes / trials) AS now,
           if(whole, (outcome = 'undecided')::DOUBLE, undecided_trials / trials) AS now_unknown,
           if(whole, (baseline_outcome = 'pass')::DOUBLE, baseline_passes / baseline_trials) AS before,
           if(
               whole,
               (baseline_outcome <> 'pass' AND NOT baseline_is_known_to_fail)::DOUBLE,
               1 - baseline_known_trials / baseline_trials
           ) AS before_unknown
    FROM {pair.compared}
"""
_CHECK_MEAN = """
    WITH now AS (
        SELECT case_id, avg(coalesce(score, 0)) AS now, avg((score IS NULL)::DOUBLE) AS now_unknown
        FROM {pair.candidate.grades} WHERE check_name = {check} AND outcome <> 'not_applicable' GROUP BY case_id
    ),
    before AS (
        SELECT case_id, avg(coalesce(score, 0)) AS before, avg((score IS NULL)::DOUBLE) AS ungraded,
               bool_and(outcome = 'not_applicable') AS does_not_apply
        FROM {pair.baseline.grades} WHERE check_name = {check} GROUP BY case_id
    )
    SELECT cluster, category, now, now_unknown, before, ungraded + failed_calls / trials AS before_unknown
    FROM {pair.labels} JOIN now USING (case_id) LEFT JOIN before USING (case_id) LEFT JOIN {pair.baseline.cases} USING (case_id)
    WHERE does_not_apply IS NOT true
"""


def paired_sums(
    pair: Pair,
    check: str | None,
    reading: Reading = "observed",
    by_category: bool = False,
    by_trial: bool = False,
) -> dict[str | None, PairedSums]:
    """By category, with the whole under None. `check` is None for the pass rate, of cases or `by_trial`."""
    query = _PASS_RATE if check is None else _CHECK_MEAN
    measured = query.format(pair=pair, by_trial=by_trial, check=sql_text(check or ""))
    return sums_of(pair, measured, reading, by_category)


def sums_of(scope: Scope, measured: str, reading: Reading, by_category: bool = False) -> dict[str | None, PairedSums]:
    """`measured` is a query with the columns that differences.sql takes."""
    rows = scope.space.rows(
        sql("differences").replace("{measured}", measured), reading=reading, by_category=by_category
    )
    return {row.pop("category"): PairedSums(**row) for row in rows}


def observed_differences(pair: Pair) -> Differences:
    def difference(check: str | None) -> Difference:
        sums = paired_sums(pair, check).get(None)
        return sums.difference() if sums else Difference()

    return Differences(
        pass_rate=difference(None), checks={check.name: difference(check.name) for check in pair.suite.grading_checks}
    )
