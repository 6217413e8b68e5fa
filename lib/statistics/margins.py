"""The rule for `max_drop`."""

from ...schemas.values import Verdict
from .intervals import CONFIDENCE, PairedSums

_LARGEST_USEFUL_FACTOR = 10_000


def drop_verdict(sums: PairedSums, margin: float, slices: int = 1) -> Verdict:
    """Each of `slices` is one more chance to fail by luck, so the failing side asks for more confidence."""
    if sums.interval()[0] >= -margin:
        return "pass"
    if sums.mean < -margin and sums.interval(1 - (1 - CONFIDENCE) / slices)[1] < 0:
        return "fail"
    return "inconclusive"


def cases_to_settle(sums: PairedSums, margin: float, slices: int = 1) -> int | None:
    """About how many cases like these would give a verdict. None where no useful number would."""
    factor = 1.05
    while factor < _LARGEST_USEFUL_FACTOR:
        if drop_verdict(sums.scaled(factor), margin, slices) != "inconclusive":
            return int(float(f"{sums.m * factor + 1:.2g}"))
        factor *= 1.05
    return None
