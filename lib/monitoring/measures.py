"""What one version's events show, by category. Higher is worse in every measure.

`weights` has a share for each category, and is zero wherever `sizes` is. `errors` is the reach of an interval, in
standard errors.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..statistics.sequential import Interval, Numbers, share_interval, size_for_share


@dataclass(frozen=True)
class Shares:
    sizes: Numbers
    """The events for which it is known."""
    counts: Numbers

    def interval(self, weights: Numbers, errors: float, unknown: float = 0) -> Interval:
        """`unknown` is a share of further events, which could lie on either side."""
        used = weights > 0
        weights, counts, sizes = weights[used], self.counts[used], self.sizes[used]
        share = float(weights @ (counts / sizes))
        value, low, high = share_interval(share, size_for_share(weights, counts, sizes), errors)
        return Interval(value, low * (1 - unknown), high * (1 - unknown) + unknown)


@dataclass(frozen=True)
class Percentile:
    sizes: Numbers
    level: float
    latencies: Numbers
    """A histogram's bins, in rising order. The next two give each bin's category and count."""
    categories: NDArray[np.int64]
    counts: Numbers

    def interval(self, weights: Numbers, errors: float, unknown: float = 0) -> Interval:
        """Woodruff's interval: the bounds on the share of events below the percentile, read back as latencies."""
        reached = np.cumsum(self.counts * (weights / np.maximum(self.sizes, 1))[self.categories])

        def at(level: float) -> float:
            if not 0 < level < 1 - 1e-9:
                return 0 if level <= 0 else math.inf
            return float(self.latencies[np.searchsorted(reached, level * (1 - 1e-9))])

        value, used = at(self.level), weights > 0
        slower = np.bincount(self.categories, self.counts * (self.latencies > value), len(weights)).astype(float)
        size = size_for_share(weights[used], slower[used], self.sizes[used])
        _, low, high = share_interval(self.level, size, errors)
        # With few events, the percentile may well lie past the slowest one seen.
        high = 1 if high > 1 - 1 / size else high
        known = max(1 - unknown, 1e-9)
        return Interval(value, at((low - unknown) / known), at(high / known))


@dataclass(frozen=True)
class CostPerTask:
    sizes: Numbers
    completed: Numbers
    cost: Numbers
    squared_cost: Numbers
    completed_cost: Numbers

    def interval(self, weights: Numbers, errors: float, unknown: float = 0) -> Interval:
        """By the delta method, on the scale of logarithms. A cost has no bound, so `unknown` cannot be allowed for."""
        each = weights / np.maximum(self.sizes, 1)
        cost, completed = float(each @ self.cost), float(each @ self.completed)
        if not completed:
            return Interval(math.inf, 0, math.inf)
        if not cost:
            return Interval(0, 0, 0)
        value = cost / completed
        residuals = self.squared_cost - 2 * value * self.completed_cost + value**2 * self.completed
        factor = math.exp(min(errors * math.sqrt(max(float(each**2 @ residuals), 0)) / cost, 100))
        return Interval(value, value / factor, value * factor)


Measure = Shares | Percentile | CostPerTask


@dataclass(frozen=True)
class Side:
    events: Numbers
    """By category."""
    measures: dict[str, Measure]
    """By the name of the stop condition. That of `completion_rate` counts the tasks that were not completed."""
    tenths: Numbers
    """Events in each tenth of the window."""

    @property
    def total(self) -> int:
        return int(self.events.sum())


@dataclass(frozen=True)
class Observed:
    categories: list[str | None]
    control: Side
    canary: Side
    has_later_events: bool
    """Whether the store has any event from after the window, which shows that ingesting has got that far."""
    rejected: float = 0
    """About how many rows were rejected while the window's events were ingested."""
    unexplained: float = 0
    """Failures that are in no figure and may be the canary's, beyond the control's rate of them."""
