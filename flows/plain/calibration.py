"""Measuring a judge against labelled examples."""

from pathlib import Path

from ...lib.statistics.judges import contrast
from ...lib.suites.loading import load_suite
from ...schemas.errors import InputError
from ...schemas.judges import Calibration
from ...store.store import Store
from ...tasks.judging.task import calibrate_judge, choose_judge, find_examples


def calibrate(
    suite: str | Path,
    labels: str | Path | None = None,
    *,
    store: str | Path | None = None,
    check: str | None = None,
    against: str | None = None,
    reviews: bool = False,
    labelled_by: str | None = None,
    probes: bool = True,
) -> Calibration:
    """Run a suite's judge over labelled examples, and record whether it is admitted.

    `labels` is a labels file or a review's sheet.
    `reviews` adds the random samples that reviewers have labelled. `against` is a second judge check to compare.
    """
    if not labels and not reviews:
        raise InputError("Give the examples with --labels FILE, --reviews or both")
    settings, opened = load_suite(suite).suite, Store(store)
    names = [choose_judge(settings, name) for name in ([check, against] if against else [check])]
    given = find_examples(opened, str(labels) if labels else None, labelled_by, reviews)
    first, *others = (calibrate_judge(opened, settings, name, given, probes) for name in names)
    return first.model_copy(update={"against": others[0], "contrast": contrast(first, others[0])}) if others else first
