"""The Prefect tasks of this step."""

from ...lib.ranking.standings import rank_graded
from ...schemas.plans import GradedRun
from ...schemas.rankings import Ranking
from ...schemas.results import RunSummary
from ...schemas.suite import Suite
from ...store.store import Store
from ...store.workspace import Workspace
from ..step import step


@step
def rank_runs(store: Store, suite: Suite, runs: list[GradedRun], reveal: bool) -> tuple[Ranking, list[RunSummary]]:
    with Workspace(store) as space:
        return rank_graded(space, suite, runs, reveal)
