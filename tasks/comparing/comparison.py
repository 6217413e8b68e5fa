"""Two graded runs, or one, compared and gated."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from ...lib.checks.grader import grader_of
from ...lib.comparison.differences import observed_differences
from ...lib.comparison.drops import find_drops, mark_fallen_cases
from ...lib.comparison.earlier import Earlier
from ...lib.comparison.history import History, load_records
from ...lib.comparison.holdout import holdout_use
from ...lib.comparison.listing import CHANGED_CHECKS, Evidence, case_lists
from ...lib.comparison.losses import suite_changes
from ...lib.comparison.notes import notes_on
from ...lib.comparison.preferences import preferences_on, store_preferences
from ...lib.comparison.rounds import Round
from ...lib.comparison.settling import Settled, hold_to_critical_checks, settle
from ...lib.comparison.summaries import summarize
from ...lib.comparison.tables import NO_CATEGORY, Pair
from ...lib.comparison.warnings import since_best, warnings_on
from ...lib.gates.deciding import all_gates
from ...lib.gates.idle import idle_settings
from ...lib.gates.verdicts import worst
from ...schemas.losses import Acceptance
from ...schemas.plans import GradedRun
from ...schemas.results import Comparison
from ...schemas.tables.comparisons import CHANGES, CONFIRMATIONS, GATES, HISTORY
from ...schemas.values import digest


@dataclass(frozen=True)
class Context:
    """What a verdict rests on besides the two runs."""

    earlier: Earlier = field(default_factory=Earlier)
    history: History | None = None
    best: GradedRun | None = None
    round: Round | None = None
    accepted: Acceptance | None = None
    earlier_trials: list[GradedRun] = field(default_factory=list)
    """The candidate's further trials from other comparisons."""


def compare_graded(pair: Pair, context: Context) -> Comparison:
    settled = context.round and settle(pair, context.round)
    further = [*(settled.candidate_grades if settled else ()), *hold_to_critical_checks(pair, context.earlier_trials)]
    records = context.history and load_records(pair, context.history)
    drops = []
    if pair.baseline:
        mark_fallen_cases(pair, is_confirmed=settled is not None)
        drops = find_drops(pair, records)
    if changes := suite_changes(pair):
        changes.accepted = context.accepted
    if settled and context.history:
        settled.summary.history = [night.graded.run.run_id for night in context.history.nights]
    now, before = summarize(pair, pair.candidate), pair.baseline and summarize(pair, pair.baseline)
    grader = grader_of(pair.suite)
    preferred = preferences_on(pair, grader.judges)
    gates = all_gates(
        pair, now, before, settled, drops, changes, grader.cannot_fail, grader.unread_tool_labels, preferred
    )
    evidence = (
        Evidence(settled.round.suspects, further, records and records.records) if settled else Evidence({}, further)
    )
    comparison = Comparison(
        verdict=worst(gate.verdict for gate in gates),
        comparison_id="",
        suite=pair.suite.name,
        created_at=datetime.now(UTC),
        candidate=now,
        baseline=before,
        gates=gates,
        differences=before and observed_differences(pair),
        confirmation=settled and settled.summary,
        preferences={name: each.summary for name, each in preferred.items()},
        drops=drops,
        suite_changes=changes,
        earlier_verdicts=context.earlier.verdicts,
        since_best=context.best and since_best(pair, context.best, context.earlier.promotions_since_best),
        revealed=pair.revealed,
        notes=[],
        **case_lists(pair, evidence),  # pyright: ignore[reportArgumentType]
    )
    comparison.holdout = holdout_use(pair, comparison)
    comparison.warnings = [*warnings_on(pair, comparison), *idle_settings(pair.suite, comparison)]
    comparison.notes = [*comparison.warnings, *notes_on(pair, comparison, context.accepted)]
    # Named for its content: the same question gets the same id, and a stored answer can never be stale.
    comparison.comparison_id = digest(comparison.model_dump(mode="json", exclude={"created_at"}))
    _store_details(pair, comparison, settled)
    store_preferences(pair, preferred, comparison.comparison_id)
    return comparison


def _store_details(pair: Pair, comparison: Comparison, settled: Settled | None) -> None:
    space, key = pair.space, {"suite": comparison.suite, "comparison_id": comparison.comparison_id}
    changes = f"""
        SELECT case_id, change, check_names({CHANGED_CHECKS}, $names) AS checks, nullif(category, $none) AS category,
               baseline_outcome, outcome AS candidate_outcome
        FROM {pair.compared} WHERE change IS NOT NULL
    """
    space.store.write(CHANGES, space.batches(changes, names=pair.check_names, none=NO_CATEGORY), **key)
    space.store.write_rows(GATES, [vars(gate) for gate in comparison.gates], **key)
    if settled:
        space.store.write(CONFIRMATIONS, space.batches(f"FROM {settled.trials}"), **key)
        if settled.summary.history:
            space.store.write_rows(HISTORY, [{"run_id": run_id} for run_id in settled.summary.history], **key)
