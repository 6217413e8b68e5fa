"""Two graded runs, or one, compared and gated."""

from datetime import UTC, datetime

from ...lib.comparison.differences import observed_differences
from ...lib.comparison.holdout import holdout_use
from ...lib.comparison.listing import CHANGED_CHECKS, case_lists
from ...lib.comparison.notes import notes_on
from ...lib.comparison.summaries import summarize
from ...lib.comparison.suspects import attach_trials, mark_fallen, open_round, settle
from ...lib.comparison.tables import NO_CATEGORY, check_names, load_pair
from ...lib.gates.cases import critical_gate, evidence_gate, regressions_gate
from ...lib.gates.ceilings import ceiling_gate
from ...lib.gates.judges import admission_gates, silent_gate
from ...lib.gates.quality import every_case_gate, quality_gate
from ...lib.gates.verdicts import worst
from ...schemas.plans import GradedRun, Round
from ...schemas.results import Comparison, ConfirmationSummary, GateResult, RunSummary
from ...schemas.suite import Suite
from ...schemas.tables.comparisons import CHANGES, CONFIRMATIONS, GATES
from ...schemas.values import digest
from ...store.workspace import Workspace


def compare_graded(
    space: Workspace, suite: Suite, candidate: GradedRun, baseline: GradedRun | None, round: Round | None, reveal: bool
) -> Comparison:
    load_pair(space, suite, candidate, baseline)
    attach_trials(space, round)
    confirmation = None
    if round and baseline and suite.gates.regressions:
        open_round(space, suite.name, suite.gates.regressions, candidate, baseline)
        confirmation = settle(space, suite, suite.gates.regressions, round)
    else:
        mark_fallen(space)
    now = summarize(space, suite, "candidate", candidate)
    before = baseline and summarize(space, suite, "baseline", baseline)
    gates = _gates(space, suite, candidate, now, before, round, confirmation, reveal)
    comparison = Comparison(
        verdict=worst(gate.verdict for gate in gates),
        comparison_id="",
        suite=suite.name,
        created_at=datetime.now(UTC),
        candidate=now,
        baseline=before,
        gates=gates,
        differences=baseline and observed_differences(space, suite),
        confirmation=confirmation,
        revealed=reveal,
        notes=[],
        **case_lists(space, suite, baseline is not None, reveal),  # pyright: ignore[reportArgumentType]
    )
    comparison.holdout = holdout_use(space, comparison)
    comparison.notes = notes_on(space, suite, comparison, candidate, baseline)
    # Named for its content: the same question gets the same id, and a stored answer can never be stale.
    comparison.comparison_id = digest(comparison.model_dump(mode="json", exclude={"created_at"}))
    _store_details(space, suite, comparison)
    return comparison


def _gates(
    space: Workspace,
    suite: Suite,
    graded: GradedRun,
    candidate: RunSummary,
    baseline: RunSummary | None,
    round: Round | None,
    confirmation: ConfirmationSummary | None,
    reveal: bool,
) -> list[GateResult]:
    wanted, has_baseline = suite.gates, baseline is not None
    gates = [critical_gate(space, suite, candidate.silent_checks, reveal)]
    if baseline and wanted.regressions:
        gates.append(regressions_gate(space, wanted.regressions, round, confirmation))
    if not baseline and not (wanted.pass_rate and wanted.pass_rate.min is not None):
        gates.append(every_case_gate(candidate))
    elif wanted.pass_rate:
        gates.append(quality_gate(space, None, wanted.pass_rate, has_baseline))
    gates += [
        silent_gate(check) if check in candidate.silent_checks else quality_gate(space, check, gate, has_baseline)
        for check, gate in wanted.checks.items()
    ]
    gates += [ceiling_gate(name, gate, candidate, baseline) for name, gate in wanted.ceilings().items()]
    gates.append(evidence_gate(space, suite, graded, candidate, baseline))
    ungated = GateResult(name="evidence", verdict="inconclusive", reason="every gate is turned off")
    return [*([gate for gate in gates if gate] or [ungated]), *admission_gates(candidate)]


def _store_details(space: Workspace, suite: Suite, comparison: Comparison) -> None:
    key = {"suite": suite.name, "comparison_id": comparison.comparison_id}
    changes = f"""
        SELECT case_id, change, check_names({CHANGED_CHECKS}, $names) AS checks, nullif(category, $none) AS category,
               baseline_outcome, outcome AS candidate_outcome
        FROM compared WHERE change IS NOT NULL
    """
    space.store.write(CHANGES, space.batches(changes, names=check_names(suite), none=NO_CATEGORY), **key)
    space.store.write_rows(GATES, [vars(gate) for gate in comparison.gates], **key)
    if comparison.confirmation:
        space.store.write(CONFIRMATIONS, space.batches("FROM confirmations"), **key)
