"""What a suite's earlier runs have to say about a comparison: which are history, which failed, which was the best."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from ...schemas.losses import EarlierVerdict
from ...schemas.plans import RunPlan
from ...schemas.suite import Suite
from ...schemas.tables.comparisons import CONFIRMATIONS
from ...schemas.tables.trends import SCORES
from ...store.promotions import Promotion, history
from ...store.runs import find_plan
from ...store.store import Store
from ...store.workspace import Workspace
from ..trends.points import Point, read_points


@dataclass(frozen=True)
class Earlier:
    history: list[RunPlan] = field(default_factory=list)
    """Oldest first, without the baseline."""
    comparison_ids: dict[str, str] = field(default_factory=dict)
    """By run, the comparison that gave it its verdict."""
    promoted: list[str] = field(default_factory=list)
    """The runs that have been the suite's baseline, in order."""
    repeats: dict[str, tuple[int, int]] = field(default_factory=dict)
    """By case, the baseline's passes and trials when it was a candidate and was asked again."""
    best: RunPlan | None = None
    """The promoted run with the highest pass rate, if that is above the baseline's."""
    verdicts: list[EarlierVerdict] = field(default_factory=list)

    @property
    def promotions_since_best(self) -> int:
        return self.promoted[::-1].index(self.best.run_id) if self.best else 0


def recall(store: Store, suite: Suite, candidate: RunPlan, baseline: RunPlan | None) -> Earlier:
    """As things stood when this pair was first compared, so that comparing it again gives the same answer."""
    points = sorted(read_points(store, suite.name), key=lambda point: point.compared_at)
    pair = (candidate.run_id, baseline and baseline.run_id)
    first = next((point for point in points if (point.run_id, point.baseline_run_id) == pair), None)
    as_of = first.compared_at if first else datetime.now(UTC)
    # A run never regresses against itself, so that comparison shows nothing.
    points = [point for point in points if point.compared_at < as_of and point.run_id != point.baseline_run_id]
    verdicts = _same_versions(candidate, [point for point in points if point.started_at < candidate.started_at])
    if not baseline or candidate.was_run_beside(baseline):
        return Earlier(verdicts=verdicts)

    promotions = [row for row in history(store, suite.name) if row["promoted_at"] < as_of]
    promoted, latest = [row["run_id"] for row in promotions], {point.run_id: point for point in points}
    gate, chosen = suite.gates.regressions, []
    if gate and gate.confirm and gate.history and not (first and first.predates_history):
        chosen = _history(candidate, baseline, points, promotions)[-gate.history :]
    own = latest.get(baseline.run_id)
    return Earlier(
        history=[plan for point in chosen if (plan := find_plan(store, point.run_id, suite.name))],
        comparison_ids={point.run_id: point.comparison_id for point in [*chosen, *([own] if own else [])]},
        promoted=promoted,
        repeats=_repeats(store, suite.name, own.comparison_id) if chosen and own else {},
        best=_best(store, suite.name, promoted, baseline, latest),
        verdicts=verdicts,
    )


def _history(candidate: RunPlan, baseline: RunPlan, points: list[Point], promotions: list[Promotion]) -> list[Point]:
    latest = {point.run_id: point for point in points}
    blocked = {point.run_id for point in points if point.verdict == "fail"}
    # Whoever makes a blocked run the baseline accepts a new level, and the runs on either side of it do not mix.
    accepted = blocked & {baseline.run_id, *(row["run_id"] for row in promotions)}
    levels = [latest[run_id].started_at for run_id in accepted]

    def level(started_at: datetime) -> int:
        return sum(start <= started_at for start in levels)

    def counts(point: Point) -> bool:
        # After `promote --back`, runs are measured against the earlier level again.
        measured_against = latest.get(point.baseline_run_id or "", point)
        return (
            point.verdict == "pass"
            and not point.caveat
            and point.run_id not in {*blocked, baseline.run_id, *(baseline.reuse.sources if baseline.reuse else ())}
            and point.started_at < candidate.started_at
            and (point.system, point.versions.get("model")) == (baseline.system, baseline.versions.model)
            and level(baseline.started_at) == level(min(point.started_at, measured_against.started_at))
        )

    return sorted(filter(counts, latest.values()), key=lambda point: point.started_at)


def _repeats(store: Store, suite: str, comparison_id: str) -> dict[str, tuple[int, int]]:
    with Workspace(store) as space:
        space.attach("trials", CONFIRMATIONS, suite=suite, comparison_id=comparison_id)
        rows = space.run("""
            SELECT case_id, count(*) FILTER (outcome = 'pass'), count(*) FROM trials
            WHERE side = 'candidate' AND status = 'ok' AND outcome <> 'undecided' GROUP BY case_id
        """)
    return {case_id: (passes, trials) for case_id, passes, trials in rows}


def _best(store: Store, suite: str, promoted: list[str], baseline: RunPlan, latest: dict[str, Point]) -> RunPlan | None:
    def pass_rate(run_id: str) -> float:
        if point := latest.get(run_id):
            return point.pass_rate
        # It has only ever been a baseline.
        rows = store.read_rows(SCORES, suite=suite, run_id=run_id)
        return min(((row["scored_at"], row["passed"] / row["cases"]) for row in rows), default=(None, 0))[1]

    if baseline.run_id not in promoted:
        return None
    best = max(dict.fromkeys([baseline.run_id, *reversed(promoted)]), key=pass_rate)
    return None if best == baseline.run_id else find_plan(store, best, suite)


def _same_versions(candidate: RunPlan, points: list[Point]) -> list[EarlierVerdict]:
    """Where no version tells a new try from a new system, only the runs since its last pass are named."""
    versions = candidate.versions.model_dump(exclude_none=True)
    same = {
        point.run_id: point
        for point in points
        if (point.system, point.settings_hash) == (candidate.system, candidate.settings_hash)
        and versions.items() <= point.versions.items()
    }
    blocked: list[Point] = []
    for point in sorted(same.values(), key=lambda point: point.started_at):
        if point.verdict == "fail":
            blocked.append(point)
        elif point.verdict == "pass" and not point.partial and not versions:
            blocked = []
    return [EarlierVerdict(**point.model_dump(include={"run_id", "comparison_id", "verdict"})) for point in blocked]
