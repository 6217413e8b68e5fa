"""Intervals for a rate and for a paired difference, where observations come in clusters."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from ...schemas.results import Difference, Estimate, Rate

CONFIDENCE = 0.95
_POWER = 0.8
_normal_quantile = NormalDist().inv_cdf


def wilson(share: float, size: float) -> Estimate:
    """Wilson's interval. It also holds, with room to spare, for a mean of scores between 0 and 1."""
    z = _normal_quantile((1 + CONFIDENCE) / 2)
    centre = share + z**2 / (2 * size)
    spread = z * math.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    low, high = ((centre + side * spread) / (1 + z**2 / size) for side in (-1, 1))
    return Estimate(value=share, low=0 if share == 0 else low, high=1 if share == 1 else high)


def rate(count: int, total: int, cluster_weight: float | None = None) -> Rate:
    """`cluster_weight` is the sum, over the observations, of the size of the cluster that each is in."""
    if not total:
        return Rate(count=0, total=0)
    return Rate(count=count, total=total, **vars(wilson(count / total, effective_size(total, cluster_weight))))


def effective_size(total: int, cluster_weight: float | None) -> float:
    """Kish's effective sample size where the members of a cluster always agree, which is the worst case."""
    return total**2 / (cluster_weight or total)


@dataclass(frozen=True)
class PairedSums:
    """Sums over clusters, where a cluster has `m` cases whose differences add up to `s`."""

    clusters: float
    m: float
    mm: float
    s: float
    ss: float
    sm: float
    largest: float = 1
    """The largest difference that one case could show."""

    @property
    def mean(self) -> float:
        return self.s / self.m

    def interval(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        from scipy.special import stdtrit  # slow to import, and needed only with a baseline

        centre, error = self._adjusted()
        spread = float(stdtrit(self.clusters + 1, (1 + confidence) / 2)) * error
        low, high = min(centre - spread, self.mean), max(centre + spread, self.mean)
        return max(low, -self.largest), min(high, self.largest)

    def difference(self) -> Difference:
        low, high = self.interval()
        return Difference(value=self.mean, low=low, high=high, cases=round(self.m), detectable_drop=self._detectable())

    def scaled(self, factor: float) -> "PairedSums":
        """The sums of a larger dataset that behaves like this one."""
        sums = (self.clusters, self.m, self.mm, self.s, self.ss, self.sm)
        clusters, m, mm, s, ss, sm = (value * factor for value in sums)
        return PairedSums(clusters, m, mm, s, ss, sm, self.largest)

    def _adjusted(self) -> tuple[float, float]:
        """The mean and its cluster-robust error, after adding one cluster that got worse and one that got better.

        This is Bonett and Price's adjustment, with a cluster for a case. Without it, a few cases that all
        agree would give an interval of no width.
        """
        typical = self.mm / self.m
        cases = self.m + 2 * typical
        centre = self.s / cases
        squares = self.ss + 2 * (typical * self.largest) ** 2
        residuals = squares - 2 * centre * self.sm + centre**2 * (self.mm + 2 * typical**2)
        return centre, math.sqrt(max(residuals, 0)) / cases

    def _detectable(self) -> float:
        """Solves d = z * sqrt(error² + d / n): a drop brings variance of its own."""
        z_squared = (_normal_quantile((1 + CONFIDENCE) / 2) + _normal_quantile(_POWER)) ** 2
        half = z_squared * self.largest / (2 * self.m**2 / self.mm)
        return min(self.largest, half + math.sqrt(half**2 + z_squared * self._adjusted()[1] ** 2))
