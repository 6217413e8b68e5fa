"""Figures with their intervals."""

from .values import Result


class Estimate(Result):
    """A figure with its 95% interval. All three are null where there is nothing to measure."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class Rate(Estimate):
    count: int
    total: int


class Difference(Estimate):
    """Candidate minus baseline, paired by case."""

    cases: int = 0
    detectable_drop: float | None = None
    """The drop that this many cases would show four times out of five."""
