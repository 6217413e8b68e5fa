"""From the ids in an address to the runs that a page shows."""

from collections.abc import Iterator

from ...schemas.errors import InputError
from ...schemas.plans import RunPlan
from ...schemas.privacy import Redaction
from ...schemas.tables.runs import GRADINGS
from ...schemas.tables.trends import SCORES
from ...store.store import Store
from ..redaction.redactor import Redactor
from ..reports.tables import Shown, Side
from ..trends.points import Point, read_points


class NotFound(InputError):
    """An address names something that the store lacks."""


def comparisons_of(store: Store, run: RunPlan) -> list[Point]:
    """Those that have the run on either side, newest first."""
    points = [point for point in read_points(store, run.suite) if run.run_id in (point.run_id, point.baseline_run_id)]
    return sorted(points, key=lambda point: point.compared_at, reverse=True)


def side_by_side(store: Store, candidate: RunPlan, baseline: RunPlan | None) -> Shown | None:
    """Under the candidate's newest grading that the baseline has too, since like is compared with like."""
    runs = {"baseline": baseline, "candidate": candidate}
    sides = {side: Side(run.run_id, run.name, run.trials) for side, run in runs.items() if run}
    for dataset, grader in _gradings(store, candidate):
        if not baseline or store.keys(GRADINGS, **baseline.key, dataset_version=dataset, grader_version=grader):
            return Shown(candidate.suite, sides, dataset, grader)
    return None


def _gradings(store: Store, run: RunPlan) -> Iterator[tuple[str, str]]:
    """Only those that gave figures. `test-grader` also grades a run, and leaves its judges out."""
    for row in sorted(store.read_rows(SCORES, **run.key), key=lambda row: row["scored_at"], reverse=True):
        yield row["dataset_version"], row["grader_version"]
    for point in comparisons_of(store, run):
        yield point.versions["dataset"], point.versions["grader"]


def united(redactions: list[Redaction]) -> Redaction | None:
    """One that finds all that any of them does."""
    if not redactions:
        return None
    patterns: dict[str, str] = {}
    for name, pattern in dict.fromkeys(pair for each in reversed(redactions) for pair in each.patterns.items()):
        patterns[f"{name}_{len(patterns)}" if name in patterns else name] = pattern
    regions = sorted({region for each in redactions for region in each.phone_regions})
    return Redaction.model_construct(patterns=patterns, phone_regions=regions)


def shown_text(redactor: Redactor | None, text: str | None) -> str | None:
    return redactor.text(text) if redactor and text else text
