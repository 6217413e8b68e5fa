"""The Prefect tasks of this step."""

from ...lib.comparison.summaries import summarize
from ...lib.comparison.suspects import open_round
from ...lib.comparison.tables import load_candidate, load_pair
from ...schemas.plans import GradedRun, Round
from ...schemas.results import Comparison, RunSummary
from ...schemas.suite import Suite
from ...store.store import Store
from ...store.workspace import Workspace
from ..step import step
from .comparison import compare_graded


@step
def summarize_run(store: Store, suite: Suite, graded: GradedRun) -> RunSummary:
    with Workspace(store) as space:
        load_candidate(space, suite, graded)
        return summarize(space, suite, "candidate", graded)


@step
def find_suspects(store: Store, suite: Suite, candidate: GradedRun, baseline: GradedRun) -> Round:
    assert suite.gates.regressions
    with Workspace(store) as space:
        load_pair(space, suite, candidate, baseline)
        return open_round(space, suite.name, suite.gates.regressions, candidate, baseline)


@step
def compare_runs(
    store: Store, suite: Suite, candidate: GradedRun, baseline: GradedRun | None, round: Round | None, reveal: bool
) -> Comparison:
    with Workspace(store) as space:
        return compare_graded(space, suite, candidate, baseline, round, reveal)
