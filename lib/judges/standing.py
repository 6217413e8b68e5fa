"""Whether a judge has earned a place in the gate."""

from ...schemas.checks import Requirements
from ...schemas.judges import Calibration
from ...schemas.results import Rate, Standing
from ...schemas.tables.judges import CALIBRATIONS
from ...store.store import Store
from ..display.wording import percent
from .judge import Judge


def latest_calibration(store: Store, judge: Judge) -> Calibration | None:
    rows = store.read_rows(CALIBRATIONS, judge_version=judge.version)
    newest_first = sorted(rows, key=lambda row: row["created_at"], reverse=True)
    found = (Calibration.model_validate_json(row["record"]) for row in newest_first)
    return next((calibration for calibration in found if calibration.min == judge.form.min), None)


def standing_of(judge: Judge, calibration: Calibration | None) -> Standing:
    """By the check's `require` as it is now, whatever it was when the judge was calibrated."""
    if not calibration:
        reason = f"version {judge.version} has no calibration; run passline judge calibrate"
        return Standing(standing="uncalibrated", reason=reason)
    admitted, reason = admission(calibration.not_rejected, calibration.not_accepted, judge.check.require)
    return Standing(
        standing="admitted" if admitted else "refused",
        reason=reason,
        calibration_id=calibration.calibration_id,
        labelled_by=list(calibration.labelled_by),
        model_labelled=calibration.model_labelled,
    )


def admission(not_rejected: Rate, not_accepted: Rate, require: Requirements) -> tuple[bool, str]:
    """An undecided example counts as an error, so that withholding a verdict can never help."""
    findings = []
    for name, label, errors, limit in (
        ("false accepts", "unsupported", not_rejected, require.max_false_accept),
        ("false rejects", "supported", not_accepted, require.max_false_reject),
    ):
        if errors.high is None:
            findings.append((False, f"no example is labelled {label}, so {name} are unknown"))
            continue
        within = errors.high <= limit
        figure = f"{name} and undecided are {errors.count:,}/{errors.total:,}, at most {percent(errors.high)}"
        text = f"{figure}, {'within' if within else 'over'} {percent(limit)}"
        too_few = not within and errors.count < limit * errors.total
        findings.append((within, text + (" (more labels may settle it)" if too_few else "")))
    admitted = all(within for within, _ in findings)
    return admitted, "; ".join(text for within, text in findings if within == admitted)
