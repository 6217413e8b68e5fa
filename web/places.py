"""The three addresses under which cases are listed: a comparison, a run, and a run beside another."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from ..lib.display.addresses import address
from ..lib.reports.tables import Shown
from ..lib.workbench.filters import Filters
from ..lib.workbench.finding import NotFound, side_by_side
from ..schemas.plans import RunPlan
from ..store.runs import find_plan
from ..store.store import Store
from .visit import Visiting

_PREFIXES = "/comparisons/{comparison:name}", "/runs/{run:name}", "/runs/{run:name}/against/{baseline:name}"
_NOT_FILTERS = "page", "id", "trial", "done"


def under_each(router: APIRouter, method: str, path: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(endpoint: Callable[..., Any]) -> Callable[..., Any]:
        for prefix in _PREFIXES:
            router.add_api_route(prefix + path, endpoint, methods=[method])
        return endpoint

    return register


def run_named(store: Store, run_id: str) -> RunPlan:
    if run := find_plan(store, run_id):
        return run
    raise NotFound(f"The store has no run '{run_id}'. Retention may have removed it.")


class Place:
    """`shown` is None for a run that is not graded, or two that were never graded alike."""

    def __init__(self, visit: Visiting) -> None:
        ids, store = visit.request.path_params, visit.bench.store
        try:
            self.filters = Filters.model_validate(
                {k: v for k, v in visit.request.query_params.items() if k not in _NOT_FILTERS}
            )
        except ValidationError as error:
            raise RequestValidationError([cause | {"loc": ("q", *cause["loc"])} for cause in error.errors()]) from error
        self.shown: Shown | None
        if id := ids.get("comparison"):
            if not (comparison := visit.bench.comparison(id)):
                raise NotFound(f"The store has no comparison '{id}'. Retention may have removed it.")
            self.parts, self.shown = ["comparisons", id], Shown.of(comparison)
            ids = {"run": comparison.candidate.run_id, "baseline": comparison.baseline and comparison.baseline.run_id}
        self.run = run_named(store, ids["run"])
        self.baseline = run_named(store, baseline) if (baseline := ids.get("baseline")) else None
        if not id:
            # Each suite has its own redaction and its own held-out cases.
            if self.baseline and self.baseline.suite != self.run.suite:
                raise NotFound(f"These runs are of two suites, {self.baseline.suite} and {self.run.suite}.")
            self.parts = ["runs", self.run.run_id, *(["against", self.baseline.run_id] if self.baseline else [])]
            self.shown = side_by_side(store, self.run, self.baseline)

    def graded(self) -> Shown:
        if not self.shown:
            raise NotFound(f"Run {self.run.run_id} has no grades to show here.")
        return self.shown

    def link(self, **filters: Any) -> str:
        """To the list, with these filters alone."""
        return address(*self.parts, **filters | {"side": filters.get("side") == "baseline" and "baseline"}) + "#cases"

    def narrowed(self, **changes: Any) -> str:
        """To the list, with the present filters and these."""
        return self.link(**self.filters.given | changes)

    def to(self, *parts: str, **query: Any) -> str:
        """To a page or a form under it, which keeps the filters."""
        return address(*self.parts, *parts, **query, **self.filters.given)


Placed = Annotated[Place, Depends()]
