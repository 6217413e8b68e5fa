"""A suite at a glance."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from ...schemas.plans import RunPlan
from ...schemas.tables.runs import RUNS, UNFINISHED_PLANS
from ...store import promotions
from ...store.runs import newest_runs
from ...store.store import Store, partition_values
from ..gates.verdicts import worst
from ..trends.points import Point, read_points, shown_points

_NEWEST_RUNS_READ = 6


@dataclass(frozen=True)
class Latest:
    """Where one system of a suite stands."""

    point: Point
    """Its newest full run, or failing that its newest, under that run's latest comparison."""
    worse: Point | None
    """Another comparison of the same run that did not go as well, so that a weaker baseline or suite hides nothing."""
    recent: list[Point]


def suite_names(store: Store) -> list[str]:
    return sorted({partition_values(key)["suite"] for table in (RUNS, UNFINISHED_PLANS) for key in store.keys(table)})


class Overview:
    def __init__(self, store: Store, suite: str) -> None:
        self.store, self.name = store, suite
        self.run_ids = sorted((partition_values(key)["run_id"] for key in store.keys(RUNS, suite=suite)), reverse=True)
        self.comparisons = sorted(read_points(store, suite), key=lambda point: point.compared_at)
        self.points = shown_points(self.comparisons)
        self.promotions: list[dict[str, Any]] = promotions.history(store, suite)[::-1]
        plans = (RunPlan.model_validate_json(row["plan"]) for row in store.read_rows(UNFINISHED_PLANS, suite=suite))
        self.unfinished = sorted(
            (plan for plan in plans if plan.run_id not in self.run_ids), key=lambda plan: plan.started_at, reverse=True
        )
        self.verdicts = {point.run_id: point for point in self.comparisons}
        """Each run's latest comparison as a candidate."""
        self.latest = self._latest()
        self.without_verdict = self._without_verdict()

    def _latest(self) -> list[Latest]:
        """The system that ran last comes first."""
        found = []
        for system in dict.fromkeys(point.system for point in reversed(self.points)):
            own = [point for point in self.points if point.system == system]
            point = next((each for each in reversed(own) if not each.caveat), own[-1])
            found.append(Latest(point, worse_than(point, self.comparisons), own[-30:]))
        return found

    def _without_verdict(self) -> RunPlan | None:
        """A candidate that is newer than its system's latest verdict, which must not be taken for it."""
        decided = {each.point.system: each.point.started_at for each in self.latest}
        for run in islice(newest_runs(self.store, self.name), _NEWEST_RUNS_READ):
            is_candidate = run.run_id == run.request.candidate_run_id and not run.request.ranking
            if (
                is_candidate
                and run.run_id not in self.verdicts
                and run.started_at >= decided.get(run.system, run.started_at)
            ):
                return run
        return None


def worse_than(point: Point, comparisons: list[Point]) -> Point | None:
    """The worst of that run's verdicts, unless this one is as bad."""
    own = [each for each in comparisons if each.run_id == point.run_id]
    lowest = worst(each.verdict for each in [point, *own])
    worse = [each for each in own if each.verdict == lowest != point.verdict]
    return max(worse, key=lambda each: each.compared_at, default=None)
