"""Whether a judge has earned a place in the gate."""

from collections.abc import Iterator

from ...schemas.judges import Calibration
from ...schemas.results import Standing
from ...schemas.tables.judges import CALIBRATIONS
from ...store.store import Store
from .admission import admission
from .judge import Judge


def latest_calibration(store: Store, judge: Judge) -> Calibration | None:
    return next(_calibrations(store, judge), None)


def forgotten_misses(store: Store, judge: Judge, latest: Calibration) -> int:
    """The newest calibration counts, so easier examples could replace those that the judge got wrong."""
    misses = (each.false_accepts.count for each in _calibrations(store, judge) if not each.admitted)
    return max(0, max(misses, default=0) - latest.false_accepts.count)


def _calibrations(store: Store, judge: Judge) -> Iterator[Calibration]:
    rows = store.read_rows(CALIBRATIONS, judge_version=judge.version)
    newest_first = sorted(rows, key=lambda row: row["created_at"], reverse=True)
    found = (Calibration.model_validate_json(row["record"]) for row in newest_first)
    return (calibration for calibration in found if calibration.min == judge.form.min)


def standing_of(judge: Judge, calibration: Calibration | None) -> Standing:
    """By the check's `require` as it is now, whatever it was when the judge was calibrated."""
    if not calibration:
        threshold = "" if judge.form.min is None else f" for a min of {judge.form.min:g}"
        reason = f"version {judge.version} has no calibration{threshold}; run passline judge calibrate"
        return Standing(standing="uncalibrated", reason=reason)
    errors = calibration.not_rejected, calibration.not_accepted, calibration.synthetic
    found = admission(*errors, judge.check.require, judge.form.pairwise)
    return Standing(
        standing="admitted" if found.admitted else "refused",
        reason=found.reason,
        synthetic_errors=found.synthetic_errors,
        calibration_id=calibration.calibration_id,
        labelled_by=list(calibration.labelled_by),
        model_labelled=calibration.model_labelled,
    )
