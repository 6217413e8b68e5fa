"""The store's suites, and one suite over time."""

from math import ceil

from fastapi import APIRouter, Response

from ...lib.display.addresses import address
from ...lib.trends.page import sections_of
from ...lib.workbench.finding import NotFound
from ...lib.workbench.overview import Overview, suite_names
from ...schemas.errors import StoreError
from ...schemas.tables.rankings import RANKINGS
from ...store.promotions import latest_comparison
from ...store.runs import find_plan
from ...store.store import partition_values
from ..visit import Visiting
from .cases import Page

router = APIRouter()
_RUNS_A_PAGE = 20


@router.get("/")
@router.get("/suites")
def suites(visit: Visiting) -> Response:
    store, overviews, damaged = visit.bench.store, [], {}
    for name in suite_names(store):
        try:
            overviews.append(Overview(store, name))
        except StoreError as error:  # one suite's damage must not hide the others' verdicts
            damaged[name] = str(error)
    return visit.page("suites", overviews=overviews, damaged=damaged, location=store.location)


@router.get("/suites/{suite:name}")
def suite(visit: Visiting, suite: str, page: Page = 1, case: str = "") -> Response:
    if case:
        return visit.go(address("suites", suite, "cases", case))
    store = visit.bench.store
    overview = Overview(store, suite)
    if not (overview.run_ids or overview.unfinished):
        raise NotFound(f"The store has no run of a suite '{suite}'.")
    ids = overview.run_ids[(page - 1) * _RUNS_A_PAGE : page * _RUNS_A_PAGE]
    runs = [run for id in ids if (run := find_plan(store, id, suite))]
    promoted = find_plan(store, overview.promotions[0]["run_id"], suite) if overview.promotions else None
    comparison = latest_comparison(store, promoted)[0] if promoted and visit.request.query_params.get("done") else None
    return visit.page(
        "suite",
        overview=overview,
        sections=sections_of(overview.points, lambda point: address("comparisons", point.comparison_id)),
        runs=runs,
        systems={run_id: point.system for run_id, point in overview.verdicts.items()}
        | {run.run_id: run.name for run in runs},
        rankings=sorted(
            {partition_values(key)["ranking_id"] for key in store.keys(RANKINGS, suite=suite)}, reverse=True
        ),
        warnings=comparison.warnings if comparison else [],
        page=page,
        pages=ceil(len(overview.run_ids) / _RUNS_A_PAGE),
    )
