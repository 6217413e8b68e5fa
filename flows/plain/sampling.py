"""Grading a sample of production text."""

from datetime import datetime
from pathlib import Path

from ...lib.monitoring.samples import Draw
from ...lib.suites.loading import load_suite
from ...schemas.monitoring import GradedSample
from ...store.store import Store
from ...tasks.judging.sampling import grade_sample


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
    return grade_sample(Store(store), load_suite(suite).suite, Draw(size, seed, since, until))
