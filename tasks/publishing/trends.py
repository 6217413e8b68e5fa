"""Recording each run's figures, and the page that shows them over time."""

from ...lib.trends.publishing import publish_index
from ...lib.trends.scores import write_scores
from ...schemas.plans import RunPlan
from ...schemas.results import Comparison, RunSummary
from ...store.store import Store
from ..step import step


@step
def record_scores(store: Store, run: RunPlan, summary: RunSummary) -> None:
    write_scores(store, run, summary)


@step
def update_trends(store: Store, comparison: Comparison, candidate: RunPlan, baseline: RunPlan | None) -> None:
    """Record both runs' figures, and bring the suite's index.html up to date."""
    write_scores(store, candidate, comparison.candidate)
    # A baseline is measured on the cases that it shares with the candidate, which may not be all of its own.
    if baseline and comparison.baseline and comparison.baseline.cases == baseline.cases:
        write_scores(store, baseline, comparison.baseline)
    publish_index(store, comparison.suite)
