"""Saving and finding the record of a ranking. Its plan is in the plans of its runs."""

from typing import Any
from uuid import uuid4

from ..schemas.errors import InputError
from ..schemas.plans import RunPlan, ranked_run_id
from ..schemas.rankings import Ranking
from ..schemas.tables.rankings import RANKINGS
from .comparisons import suite_key
from .runs import find_plan
from .store import Store, partition_values


def ranking_key(suite: str, ranking_id: str, name: str = "") -> str:
    return suite_key(suite, f"{ranking_id}/{name}")


def find_runs(store: Store, ranking_id: str, suite: str | None = None) -> list[RunPlan] | None:
    """A ranking's runs, finished or not. None unless the store has them all."""
    first = find_plan(store, ranked_run_id(ranking_id, 1), suite)
    if not (first and (entry := first.request.ranking)):
        return None
    others = [find_plan(store, ranked_run_id(ranking_id, number), first.suite) for number in range(2, entry.runs + 1)]
    return [first, *filter(None, others)] if all(others) else None


def load_runs(store: Store, ranking_id: str) -> list[RunPlan]:
    if runs := find_runs(store, ranking_id):
        return runs
    raise InputError(f"The store {store.location} has no ranking '{ranking_id}', or no longer all of its runs")


def ranking_to_resume(store: Store, id: str) -> str | None:
    """The ranking that has this id, or the unfinished one that has a run with it."""
    if not (run := find_plan(store, id)):
        return id if find_runs(store, id) else None
    if not (entry := run.request.ranking) or store.keys(RANKINGS, suite=run.suite, ranking_id=entry.ranking_id):
        return None
    return entry.ranking_id if find_runs(store, entry.ranking_id, run.suite) else None


def mark_ranked(store: Store, ranking: Ranking) -> None:
    rows = [
        vars(row) | {"created_at": ranking.created_at, "place": place, "is_cheapest": row.run_id == ranking.cheapest}
        for place, row in enumerate(ranking.systems, 1)
    ]
    # A file each time, since the same runs may be ranked again under other checks.
    store.write_rows(RANKINGS, rows, uuid4().hex, suite=ranking.suite, ranking_id=ranking.ranking_id)


def find_ranking(store: Store, ranking_id: str) -> Ranking | None:
    for key in store.keys(RANKINGS, ranking_id=ranking_id):
        suite = partition_values(key)["suite"]
        if ranking := store.read_model(ranking_key(suite, ranking_id, "ranking.json"), Ranking):
            ranking.report = store.url(ranking_key(suite, ranking_id, "ranking.html"))  # the store may have moved since
            return ranking
    return None


def ranked_row(store: Store, run: RunPlan) -> dict[str, Any] | None:
    """The run's row of `rankings`, if it has been ranked."""
    entry = run.request.ranking
    rows = store.read_rows(RANKINGS, suite=run.suite, ranking_id=entry.ranking_id) if entry else []
    return max((row for row in rows if row["run_id"] == run.run_id), key=lambda row: row["created_at"], default=None)
