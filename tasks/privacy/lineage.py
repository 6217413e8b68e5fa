"""Which runs and comparisons a store has, and what hangs on which."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

from ...schemas.plans import RunPlan
from ...schemas.tables.comparisons import COMPARISONS
from ...schemas.tables.releases import RELEASES
from ...schemas.tables.runs import EXTRA_RUNS, RUNS, UNFINISHED_PLANS
from ...store.rankings import ranking_key
from ...store.store import Store
from .removing import keys_under, remove_rows


@dataclass(frozen=True)
class Lineage:
    store: Store
    runs: dict[str, RunPlan]
    """Finished or not."""
    extra_runs: list[RunPlan]
    comparisons: list[dict[str, Any]]

    @classmethod
    def of(cls, store: Store) -> Self:
        rows = [row for table in (UNFINISHED_PLANS, RUNS, EXTRA_RUNS) for row in store.read_rows(table)]
        plans = [RunPlan.model_validate_json(row["plan"]) for row in rows]
        runs = {plan.run_id: plan for plan in plans if not plan.selection.round_id}
        return cls(store, runs, [plan for plan in plans if plan.selection.round_id], store.read_rows(COMPARISONS))

    def comparisons_of(self, runs: Collection[str], dataset_version: str | None = None) -> list[str]:
        return sorted(
            row["comparison_id"]
            for row in self.comparisons
            if row["candidate_run_id"] in runs
            or row["baseline_run_id"] in runs
            or row["dataset_version"] == dataset_version
        )

    def extras_of(self, runs: Collection[str]) -> list[RunPlan]:
        return [plan for plan in self.extra_runs if plan.request.candidate_run_id in runs]

    def keys_of(self, runs: Collection[str], dataset_version: str | None = None) -> list[str]:
        """The files of these runs, and of the dataset version, with all that hangs on them."""
        extras = self.extras_of(runs)
        # A ranking's page quotes each of its runs, and is written before its marker.
        rankings = {
            (plan.suite, plan.request.ranking.ranking_id)
            for id, plan in self.runs.items()
            if id in runs and plan.request.ranking
        }
        pages = [key for suite, id in sorted(rankings) for key in self.store.backend.keys(ranking_key(suite, id))]
        return pages + keys_under(
            self.store,
            ranking_id={id for _, id in rankings},
            run_id={*runs, *(plan.run_id for plan in extras)},
            asked_for={*runs, *(plan.run_id for plan in extras)},
            round_id={plan.selection.round_id or "" for plan in extras},
            comparison_id=set(self.comparisons_of(runs, dataset_version)),
            dataset_version=[dataset_version] if dataset_version else [],
        )

    def forget_releases(self, runs: Collection[str]) -> None:
        """So that a release which is announced again gets a new run."""
        remove_rows(self.store, self.store.keys(RELEASES), "run_id", runs)
