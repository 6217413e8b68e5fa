"""Writing what further trials showed into a pair's changes."""

from dataclasses import dataclass

from ...schemas.plans import GradedRun
from ...schemas.results import ConfirmationSummary
from ...schemas.tables.comparisons import CONFIRMATIONS
from .differences import paired_sums
from .rounds import Round
from .tables import Pair, Side


@dataclass(frozen=True)
class Settled:
    round: Round
    summary: ConfirmationSummary
    trials: str
    """A view with the rows of the table `confirmations`."""
    candidate_grades: list[str]


def settle(pair: Pair, round: Round) -> Settled:
    first_trials = paired_sums(pair, None).get(None) if round.yardstick == "stored" and round.suspects else None
    findings, broad_drop = round.findings(first_trials)
    never_passed = f"SELECT case_id FROM {pair.compared} WHERE outcome = 'fail' AND baseline_passes = 0"
    for (case_id,) in pair.space.run(never_passed) if findings else []:
        # Without a history, such a case was asked only to keep the pooled test fair.
        if round.yardstick != "history" or findings.get(case_id) == "flaky":
            findings.pop(case_id, None)
    pair.mark(findings)

    asked = [
        (name, step.trials_before, pair.load(f"{name}_step_{number}", graded))
        for number, step in enumerate(round.steps)
        for name, graded in step.graded.items()
    ]
    candidates = [side for name, _, side in asked if name == "candidate"]
    for side in candidates:
        _add_critical_failures(pair, side)
    trials = _trials_view(pair, asked)
    calls, cost = pair.space.run(f"""
        SELECT count(*), CASE WHEN bool_and(cost IS NOT NULL OR status <> 'ok') THEN round(fsum(cost), 10) END FROM {trials}
    """)[0]
    summary = ConfirmationSummary(
        trials=round.gate.confirm,
        suspects=len(round.suspects) + len(round.unasked),
        asked=len(round.suspects) if round.steps else 0,
        calls=calls,
        cost=cost,
        baseline="fresh" if round.yardstick == "fresh" else "stored",
        broad_drop=broad_drop,
    )
    return Settled(round, summary, trials, [side.grades for side in candidates])


def hold_to_critical_checks(pair: Pair, earlier_trials: list[GradedRun]) -> list[str]:
    """Further trials that this comparison had no reason to ask for are evidence all the same. Gives their grades."""
    sides = [pair.load(f"earlier_trials_{number}", graded) for number, graded in enumerate(earlier_trials)]
    for side in sides:
        _add_critical_failures(pair, side)
    return [side.grades for side in sides]


def _add_critical_failures(pair: Pair, further: Side) -> None:
    """A critical check that failed is never excused, whichever trial it failed in."""
    if not pair.critical_checks:
        return
    critical = f"{pair.critical_checks:d}::HUGEINT"
    pair.space.run(f"""
        UPDATE {pair.compared} AS first
        SET fails_critically = fails_critically OR fresh.failed_checks & {critical} > 0,
            may_fail_critically = may_fail_critically OR fresh.undecided_checks & {critical} > 0,
            failed_checks = first.failed_checks | (fresh.failed_checks & {critical}),
            change = if(fresh.failed_checks & {critical} > 0 AND baseline_passes > 0, 'regression', change)
        FROM {further.cases} AS fresh WHERE first.case_id = fresh.case_id
    """)


def _trials_view(pair: Pair, asked: list[tuple[str, int, Side]]) -> str:
    parts = [
        f"""
        SELECT '{name}' AS side, case_id, trial + {before:d} AS trial, result AS outcome, status, output, latency_ms, cost
        FROM trial_results('{side.grades}') JOIN {side.outputs} USING (case_id, trial)
        """
        for name, before, side in asked
    ]
    if parts:
        pair.space.run(f"CREATE TEMP VIEW confirmations AS {'UNION ALL'.join(parts)}")
    else:
        pair.space.attach_rows("confirmations", CONFIRMATIONS.arrow_schema.empty_table())
    return "confirmations"
