"""One measure on both sides, weighted so that like is compared with like."""

import math

import numpy as np

from ...schemas.canaries import Figure
from ..statistics.sequential import Interval, Numbers, boundary, excess, weighted_size
from .measures import Measure, Observed

RISK = 0.05


class Pair:
    def __init__(self, name: str, observed: Observed) -> None:
        self.name = name
        control, canary = observed.control, observed.canary
        self.control, self.canary = control.measures[name], canary.measures[name]
        self.control_unknown = 1 - float(self.control.sizes.sum()) / max(control.total, 1)
        self.canary_unknown = 1 - float(self.canary.sizes.sum()) / max(canary.total, 1)
        self.further_unknown = max(self.canary_unknown - self.control_unknown, 0)

        shared = (self.control.sizes > 0) & (self.canary.sizes > 0)
        self.comparable = bool(shared.any())
        self.mix = _shares(control.events * shared)
        self.unmatched = float(_shares(control.events) @ ~shared)
        """The share of the control's events that have no counterpart."""

        # Failed requests often lose their category, or get one of their own. Weighting alone would hide them.
        own = _shares(self.canary.sizes)
        unnamed = np.array([category is None for category in observed.categories], bool)
        strays = np.where(unnamed | ~shared, np.maximum(own - self.mix, 0), 0)
        self.mix_with_strays = self.mix * (1 - strays.sum()) + strays
        self.has_strays = bool(strays.any())

    def raw(self, measure: Measure, risk: float = RISK, unknown: float = 0) -> Interval:
        return measure.interval(_shares(measure.sizes), boundary(float(measure.sizes.sum()), risk), unknown)

    def on_the_mix(self) -> Interval:
        """The canary's figure, had it been sent the control's mix."""
        used = self.mix > 0
        unknown = self.unmatched if self.name == "completion_rate" else 0
        return self.canary.interval(
            self.mix, boundary(weighted_size(self.mix[used], self.canary.sizes[used]), RISK), unknown
        )

    def adjusted(self, risk: float = RISK, unknown: float = 0, strays: bool = False) -> tuple[Interval, Interval]:
        """The canary's figure and the control's, with the reach that their difference needs."""
        sides = ((self.canary, self.mix_with_strays if strays else self.mix), (self.control, self.mix))
        size = 1 / sum(1 / weighted_size(mix[mix > 0], measure.sizes[mix > 0]) for measure, mix in sides)
        errors = boundary(size, risk)
        return self.canary.interval(sides[0][1], errors, unknown), self.control.interval(self.mix, errors)

    def shown(self, value: float) -> float | None:
        """A measure's value as the user knows it."""
        if not math.isfinite(value):
            return None
        return 1 - value if self.name == "completion_rate" else value

    def figure(self) -> Figure:
        sides = {"control": self.control, "canary": self.canary}
        figure = Figure(**{side: self.shown(self.raw(each).value) for side, each in sides.items() if each.sizes.any()})
        if self.comparable:
            canary, control = self.adjusted()
            figure.adjusted_canary, figure.adjusted_control = self.shown(canary.value), self.shown(control.value)
            _, low, high = excess(canary, control)
            ends = (-high, -low) if self.name == "completion_rate" else (low, high)
            figure.low, figure.high = (end if math.isfinite(end) else None for end in ends)
        return figure


def _shares(counts: Numbers) -> Numbers:
    return counts / max(counts.sum(), 1)
