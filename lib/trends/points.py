"""What index.html and later verdicts need of each comparison, kept in one file so that a new run reads no earlier one."""

from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel, TypeAdapter, ValidationError

from ...schemas.values import Verdict
from ...store.comparisons import comparison_ids, read_comparison, suite_key
from ...store.runs import find_plan
from ...store.store import Store


class Point(BaseModel):
    comparison_id: str
    compared_at: datetime
    verdict: Verdict
    run_id: str
    baseline_run_id: str | None
    started_at: datetime
    system: str
    settings_hash: str | None
    versions: dict[str, str]
    """The system's versions, and those of the dataset and the grader."""
    partial: bool
    picked: bool
    """Whether its cases were selected by id, category, tag or failure. Such a run is not on the page."""
    reuses: bool
    cases: int
    passed: int
    regressions: int
    latency_p95_ms: float | None
    first_token_p95_ms: float | None
    cost: float | None
    predates_history: bool
    """Whether its suspects were confirmed by a Passline that used no history."""

    @property
    def caveat(self) -> str:
        """Why it is no night of the system's: it left out cases, or repeats answers of an earlier run."""
        return "partial" if self.partial else "reused" if self.reuses else ""

    @property
    def pass_rate(self) -> float:
        return self.passed / self.cases


_POINTS = TypeAdapter(list[Point])


def read_points(store: Store, suite: str, ids: list[str] | None = None) -> list[Point]:
    """One for each of the suite's comparisons."""
    known = {}
    with suppress(ValidationError):  # the file is only a cache
        cached = _POINTS.validate_json(store.backend.read(suite_key(suite, "index.json")) or "[]")
        known = {point.comparison_id: point for point in cached}
    ids = comparison_ids(store, suite) if ids is None else ids
    return [point for id in ids if (point := known.get(id) or _read_point(store, suite, id))]


def update_points(store: Store, suite: str, ids: list[str]) -> list[Point]:
    """Also writes the cache."""
    points = read_points(store, suite, ids)
    store.publish(suite_key(suite, "index.json"), _POINTS.dump_json(points).decode())
    return shown_points(points)


def shown_points(points: list[Point]) -> list[Point]:
    """Each candidate that the page shows, under its latest comparison, oldest first."""
    latest = {point.run_id: point for point in sorted(points, key=lambda point: point.compared_at)}
    return sorted((point for point in latest.values() if not point.picked), key=lambda point: point.started_at)


def _read_point(store: Store, suite: str, comparison_id: str) -> Point | None:
    if not (comparison := read_comparison(store, suite, comparison_id)):
        return None
    now, confirmation = comparison.candidate, comparison.confirmation
    has_named_prompt = now.prompt_hash and now.prompt_hash != now.versions.get("prompt")
    prompt = {"prompt text": now.prompt_hash or ""} if has_named_prompt else {}
    run = find_plan(store, now.run_id, suite)
    return Point(
        **now.model_dump(include={"run_id", "system", "partial", "cases", "passed"}),
        comparison_id=comparison_id,
        compared_at=comparison.created_at,
        verdict=comparison.verdict,
        started_at=run.started_at if run else comparison.created_at,
        reuses=bool(run and run.reuse),
        picked=bool(run and run.selection.picked_by),
        settings_hash=run and run.settings_hash,
        baseline_run_id=comparison.baseline and comparison.baseline.run_id,
        predates_history=bool(confirmation and "history" not in confirmation.model_fields_set),
        first_token_p95_ms=now.first_token_ms.p95,
        versions=now.versions | prompt | {"dataset": now.dataset_version, "grader": now.grader_version},
        regressions=comparison.regressions.count,
        latency_p95_ms=now.latency_ms.p95,
        cost=now.cost.total,
    )
