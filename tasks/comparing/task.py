"""The Prefect tasks of this step."""

import pyarrow as pa

from ...lib.comparison.earlier import Earlier, recall
from ...lib.comparison.history import History
from ...lib.comparison.rounds import Answers, Round, Step
from ...lib.comparison.summaries import summarize
from ...lib.comparison.suspects import choose_suspects, read_answers
from ...lib.comparison.tables import load_candidate, load_pair
from ...lib.trends.points import read_points
from ...schemas.plans import GradedRun, RunPlan
from ...schemas.results import Comparison, RunSummary
from ...schemas.suite import Suite
from ...schemas.tables.runs import EXTRA_RUNS, SUSPECTS
from ...store.store import Store
from ...store.workspace import Workspace
from ..step import step
from .comparison import Context, compare_graded


@step
def summarize_run(store: Store, suite: Suite, graded: GradedRun) -> RunSummary:
    with Workspace(store) as space:
        scope = load_candidate(space, suite, graded)
        return summarize(scope, scope.candidate)


@step
def find_earlier_runs(store: Store, suite: Suite, candidate: RunPlan, baseline: RunPlan | None) -> Earlier:
    return recall(store, suite, candidate, baseline)


@step
def find_suspects(
    store: Store, suite: Suite, candidate: GradedRun, baseline: GradedRun, history: History | None
) -> Round:
    assert suite.gates.regressions
    with Workspace(store) as space:
        return choose_suspects(load_pair(space, suite, candidate, baseline), suite.gates.regressions, history)


def store_suspects(store: Store, suite: str, asking: Step) -> None:
    """The calling step reads its cases from here."""
    store.write(SUSPECTS, [pa.record_batch({"case_id": asking.case_ids})], suite=suite, round_id=asking.round_id)


def further_trials(store: Store, candidate: RunPlan) -> list[RunPlan]:
    """The finished runs in which a candidate was asked again. A new run has none, and is spared the search."""
    if not any(point.run_id == candidate.run_id for point in read_points(store, candidate.suite)):
        return []
    with Workspace(store) as space:
        space.attach("extra_runs", EXTRA_RUNS, suite=candidate.suite)
        query = """
            SELECT plan FROM extra_runs
            WHERE (plan ->> '$.request.candidate_run_id') = $id AND ends_with(plan ->> '$.run_id', '-candidate')
            ORDER BY finished_at
        """
        return [RunPlan.model_validate_json(plan) for (plan,) in space.run(query, id=candidate.run_id)]


@step
def count_answers(store: Store, suite: Suite, graded: GradedRun) -> dict[str, Answers]:
    with Workspace(store) as space:
        return read_answers(load_candidate(space, suite, graded))


@step
def compare_runs(
    store: Store, suite: Suite, candidate: GradedRun, baseline: GradedRun | None, context: Context, reveal: bool
) -> Comparison:
    with Workspace(store) as space:
        return compare_graded(load_pair(space, suite, candidate, baseline, reveal), context)
