"""A judge's figures as the terminal and every report word them."""

from collections.abc import Callable, Sequence

from ...schemas.results import Estimate, JudgeSummary, Rate, RunSummary
from ..display.wording import count, fraction, percent, some


def standing(judge: JudgeSummary) -> str:
    marks = ["advisory"] * judge.advisory + ["model-labelled"] * judge.model_labelled
    return judge.standing + (f" ({', '.join(marks)})" if marks else "")


def with_interval(estimate: Estimate | None) -> str:
    if not estimate or estimate.value is None or estimate.low is None or estimate.high is None:
        return "no figure"
    share = percent(estimate.value)
    if isinstance(estimate, Rate):
        share = f"{estimate.count:,}/{estimate.total:,}, {share}"
    return f"{share} ({percent(estimate.low)} to {percent(estimate.high)})"


def _cost(judge: JudgeSummary) -> str:
    return f"{count(judge.calls, 'call')}, cost {'unknown' if judge.cost is None else f'{judge.cost:.4g}'}"


# A row with nothing to tell on either side is left out.
_ROWS: dict[str, Callable[[JudgeSummary], str]] = {
    "standing": standing,
    "calibration": lambda judge: judge.calibration_id or "",
    "labelled by": lambda judge: some(judge.labelled_by, shown=3),
    "raw pass rate": lambda judge: fraction(judge.accepted.count, judge.accepted.total),
    "mean score": lambda judge: f"{judge.mean_score:.3g}" if judge.mean_score is not None else "",
    "corrected pass rate": lambda judge: with_interval(judge.corrected) if judge.corrected else "",
    "uncertain": lambda judge: count(judge.uncertain, "answer") if judge.uncertain else "",
    "unreadable": lambda judge: count(judge.unreadable, "answer") if judge.unreadable else "",
    "failed calls": lambda judge: count(judge.failed_calls, "answer") if judge.failed_calls else "",
    "settled": lambda judge: f"{judge.settled:,} by {some(judge.reviewed_by, shown=3)}" if judge.settled else "",
    "spent": _cost,
}


def judge_rows(runs: Sequence[RunSummary]) -> list[tuple[str, list[str]]]:
    """A label, and a cell for each run."""
    rows = [
        (f"judge {name}: {label}", [cell(run.judges[name]) for run in runs])
        for name in runs[-1].judges
        for label, cell in _ROWS.items()
    ]
    return [(label, [cell or "none" for cell in cells]) for label, cells in rows if any(cells)]
