"""Choosing the cases to ask again, and settling them on the answers."""

from typing import Any

import pyarrow as pa

from ...schemas.gates import RegressionsGate
from ...schemas.plans import GradedRun, Round
from ...schemas.results import ConfirmationSummary
from ...schemas.suite import Suite
from ...schemas.tables.comparisons import COMPARISONS, CONFIRMATIONS
from ...schemas.tables.runs import EXTRA_RUNS, SUSPECTS
from ...schemas.values import digest
from ...store.workspace import Workspace
from ..statistics.confirmation import Suspect, can_be_significant, fell, find_regressed
from .differences import paired_sums
from .tables import critical_checks, load_side

_SETTLED = pa.schema(
    [("case_id", pa.string()), ("finding", pa.string())]
    + [(name, pa.int64()) for name in ("baseline_passes", "baseline_trials", "passes", "trials")]
)


def open_round(space: Workspace, suite: str, gate: RegressionsGate, candidate: GradedRun, baseline: GradedRun) -> Round:
    """Make the table `suspects`, and store those of them that the budget covers."""
    request, before = candidate.run.request, baseline.run
    is_fresh = (
        request.baseline_is_fresh and request.baseline_run_id == before.run_id and before.system_type != "recorded"
    )
    round = _choose(space, gate, candidate, baseline, asks_baseline=is_fresh)
    # A stored baseline's address may serve the candidate by now, and a verdict makes a fresh one stored.
    has_its_trials = space.store.keys(EXTRA_RUNS, suite=before.suite, run_id=round.run_id("baseline"))
    if is_fresh and round.suspects and not has_its_trials and _was_compared(space, suite, candidate):
        round = _choose(space, gate, candidate, baseline, asks_baseline=False)
    if round.suspects:
        for owner in {candidate.run.suite, before.suite}:
            asked = space.batches("FROM suspects WHERE is_asked")
            space.store.write(SUSPECTS, asked, suite=owner, round_id=round.round_id)
    return round


def _choose(
    space: Workspace, gate: RegressionsGate, candidate: GradedRun, baseline: GradedRun, asks_baseline: bool
) -> Round:
    failing = "outcome = 'fail' AND NOT fails_critically AND baseline_known_trials > 0"
    failures = space.value(f"SELECT count(*) FROM compared WHERE {failing}")
    if asks_baseline:
        suspected = "passes * baseline_known_trials < baseline_passes * trials"
    elif can_be_significant(baseline.run.trials, gate.confirm, failures):
        suspected = "true"  # choosing by the stored trials would bias the test that then uses them
    else:
        suspected = "baseline_passes > 0"
    affordable = gate.max_calls // (gate.confirm * (2 if asks_baseline else 1))
    space.run(f"""
        CREATE OR REPLACE TEMP TABLE suspects AS
        SELECT case_id, baseline_passes, baseline_known_trials,
               row_number() OVER (ORDER BY baseline_passes = 0, md5(case_id)) <= {affordable:d} AS is_asked
        FROM compared WHERE {failing} AND {suspected}
    """)
    asked = space.run("SELECT case_id FROM suspects WHERE is_asked ORDER BY 1")
    # Named for what is asked, so that a change of checks or labels that leaves the same suspects costs no call.
    round_id = digest([candidate.run.run_id, baseline.run.run_id, gate.confirm, asked])
    return Round(round_id=round_id, suspects=len(asked), asks_baseline=asks_baseline)


def _was_compared(space: Workspace, suite: str, candidate: GradedRun) -> bool:
    space.attach("earlier", COMPARISONS, suite=suite)
    return space.value("SELECT count(*) > 0 FROM earlier WHERE candidate_run_id = $id", id=candidate.run.run_id)


def settle(space: Workspace, suite: Suite, gate: RegressionsGate, round: Round) -> ConfirmationSummary:
    """Make the table `settled`, and write each suspect's finding into `compared`."""
    load_side(space, "fresh_baseline", round.baseline)
    before = "coalesce(before.passes, 0), coalesce(before.trials - before.failed_calls - before.undecided_trials, 0)"
    rows = space.run(f"""
        SELECT case_id, {before if round.asks_baseline else "baseline_passes, baseline_known_trials"},
               coalesce(now.passes, 0), coalesce(now.trials - now.undecided_trials, 0),
               coalesce(now.undecided_trials > 0, false)
        FROM suspects LEFT JOIN fresh_candidate_cases AS now USING (case_id)
        LEFT JOIN fresh_baseline_cases AS before USING (case_id)
        WHERE is_asked ORDER BY case_id
    """)
    suspects = [Suspect(*row[1:]) for row in rows]
    first_trials = None if round.asks_baseline or not suspects else paired_sums(space, None).get(None)
    findings, broad_drop = find_regressed(suspects, not round.asks_baseline, first_trials)
    settled = [
        vars(each) | {"case_id": row[0], "finding": finding}
        for row, each, finding in zip(rows, suspects, findings, strict=True)
    ]
    space.attach_rows("settled", pa.Table.from_pylist(settled, _SETTLED))
    # A case that the baseline never passed was asked only to keep the pooled test fair.
    space.run("""
        UPDATE compared SET change = coalesce(finding, 'unresolved') FROM suspects LEFT JOIN settled USING (case_id)
        WHERE compared.case_id = suspects.case_id AND compared.baseline_passes > 0
    """)
    # A critical check that failed is never excused, whichever trial it failed in.
    critical = f"{critical_checks(suite):d}::HUGEINT"
    space.run(f"""
        UPDATE compared
        SET fails_critically = fresh.failed_checks & {critical} > 0,
            may_fail_critically = may_fail_critically OR fresh.undecided_checks & {critical} > 0,
            failed_checks = compared.failed_checks | (fresh.failed_checks & {critical}),
            change = if(fresh.failed_checks & {critical} > 0 AND baseline_passes > 0, 'regression', change)
        FROM fresh_candidate_cases AS fresh WHERE compared.case_id = fresh.case_id
    """)
    return _summary(space, gate, round, broad_drop)


def mark_fallen(space: Workspace) -> None:
    """Without confirmation: a case that fails on both sides has still regressed if its pass count clearly fell."""
    both_fail = "outcome = 'fail' AND baseline_outcome = 'fail'"
    counts = "baseline_passes, baseline_known_trials, passes, trials - undecided_trials"
    tested = space.value(f"SELECT count(*) FROM compared WHERE {both_fail}")
    fewer = "passes * baseline_known_trials < baseline_passes * trials"
    for row in space.run(f"SELECT DISTINCT {counts} FROM compared WHERE {both_fail} AND {fewer}"):
        if fell(Suspect(*row), tested):
            space.run(
                f"UPDATE compared SET change = 'regression' WHERE {both_fail} AND [{counts}] = $row", row=list(row)
            )


def attach_trials(space: Workspace, round: Round | None) -> None:
    """Make the tables of a round's trials, which stay empty without one."""
    load_side(space, "fresh_candidate", round and round.candidate)
    space.attach_rows("settled", _SETTLED.empty_table())
    space.attach_rows("confirmations", CONFIRMATIONS.arrow_schema.empty_table())


def _summary(space: Workspace, gate: RegressionsGate, round: Round, broad_drop: bool) -> ConfirmationSummary:
    sides = [
        f"""
        SELECT '{side}' AS side, case_id, trial, result AS outcome, status, output, latency_ms, cost
        FROM trial_results('fresh_{side}_grades') JOIN fresh_{side}_outputs USING (case_id, trial)
        """
        for side, graded in (("candidate", round.candidate), ("baseline", round.baseline))
        if graded
    ]
    if sides:
        space.run(f"DROP VIEW confirmations; CREATE TEMP VIEW confirmations AS {'UNION ALL'.join(sides)}")
    totals: dict[str, Any] = space.rows("""
        SELECT (SELECT count(*) FROM suspects) AS suspects, count(*) AS calls, count(DISTINCT case_id) AS asked,
               CASE WHEN bool_and(cost IS NOT NULL OR status <> 'ok') THEN round(fsum(cost), 10) END AS cost
        FROM confirmations
    """)[0]
    baseline = "fresh" if round.asks_baseline else "stored"
    return ConfirmationSummary(trials=gate.confirm, baseline=baseline, broad_drop=broad_drop, **totals)
