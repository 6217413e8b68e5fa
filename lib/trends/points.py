"""What index.html shows of each comparison, kept in one file so that a new run reads no earlier one."""

from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel, TypeAdapter, ValidationError

from ...schemas.values import Verdict
from ...store.comparisons import read_comparison, suite_key
from ...store.runs import find_plan
from ...store.store import Store


class Point(BaseModel):
    comparison_id: str
    compared_at: datetime
    verdict: Verdict
    run_id: str
    started_at: datetime
    system: str
    versions: dict[str, str]
    """The system's versions, and those of the dataset and the grader."""
    partial: bool
    cases: int
    passed: int
    regressions: int
    latency_p95_ms: float | None
    cost: float | None

    @property
    def pass_rate(self) -> float:
        return self.passed / self.cases


_POINTS = TypeAdapter(list[Point])


def update_points(store: Store, suite: str, comparison_ids: list[str]) -> list[Point]:
    """Each candidate under its latest comparison, oldest first."""
    key, known = suite_key(suite, "index.json"), {}
    with suppress(ValidationError):  # the file is only a cache
        known = {point.comparison_id: point for point in _POINTS.validate_json(store.backend.read(key) or "[]")}
    points = [point for id in comparison_ids if (point := known.get(id) or _read_point(store, suite, id))]
    store.publish(key, _POINTS.dump_json(points).decode())
    latest = {point.run_id: point for point in sorted(points, key=lambda point: point.compared_at)}
    return sorted(latest.values(), key=lambda point: point.started_at)


def _read_point(store: Store, suite: str, comparison_id: str) -> Point | None:
    if not (comparison := read_comparison(store, suite, comparison_id)):
        return None
    now = comparison.candidate
    run = find_plan(store, now.run_id, suite)
    return Point(
        **now.model_dump(include={"run_id", "system", "partial", "cases", "passed"}),
        comparison_id=comparison_id,
        compared_at=comparison.created_at,
        verdict=comparison.verdict,
        started_at=run.started_at if run else comparison.created_at,
        versions=now.versions | {"dataset": now.dataset_version, "grader": now.grader_version},
        regressions=comparison.regressions.count,
        latency_p95_ms=now.latency_ms.p95,
        cost=now.cost.total,
    )
