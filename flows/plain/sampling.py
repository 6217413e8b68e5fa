"""Grading a sample of production text."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from ...lib.checks.grader import Grader
from ...lib.monitoring.samples import Draw, graded_sample, usable_checks
from ...lib.suites.loading import load_suite
from ...schemas.monitoring import GradedSample
from ...store.store import Store
from ...store.workspace import Workspace
from ...tasks.judging.asking import ask


def grade_traffic(
    suite: str | Path,
    *,
    store: str | Path | None = None,
    size: int = 200,
    seed: int = 0,
    since: datetime | None = None,
    until: datetime | None = None,
) -> GradedSample:
    """Grade up to `size` events of each app version whose text was kept, with the checks that need no labels."""
    opened = Store(store)
    usable, left_out = usable_checks(opened, load_suite(suite).suite)
    grader = Grader(usable)

    def grade(space: Workspace) -> Iterator[pa.RecordBatch]:
        return grader.grades(space, ask=lambda judge: ask(space, judge, "sample"))

    sample = graded_sample(opened, usable.name, grader.version, grade, Draw(size, seed, since, until))
    return sample.model_copy(update={"left_out": left_out})
