"""The exact test of whether a candidate passes less often than its baseline, on one case or on many."""

from collections.abc import Mapping
from functools import cache
from math import comb, sqrt
from statistics import NormalDist
from typing import NamedTuple

# Past this many trials the exact sum is slow, and the normal curve is as good.
_MOST_TRIALS_TO_SUM = 4000


class Counts(NamedTuple):
    """One case's trials on both sides."""

    baseline_passes: int
    baseline_trials: int
    passes: int = 0
    trials: int = 0

    @property
    def shortfall(self) -> float:
        """The baseline's share of passes less the candidate's; 0 where a side has no trial."""
        if not (self.baseline_trials and self.trials):
            return 0
        return self.baseline_passes / self.baseline_trials - self.passes / self.trials

    @property
    def mostly_passed(self) -> bool:
        return 2 * self.baseline_passes > self.baseline_trials

    @property
    def collapsed(self) -> bool:
        """It passed most of the baseline's trials, and none of the candidate's."""
        return self.mostly_passed and self.trials > 0 and not self.passes

    @property
    def can_differ(self) -> bool:
        both = self.baseline_passes + self.passes
        return min(self.baseline_trials, self.trials) > 0 and 0 < both < self.baseline_trials + self.trials


@cache
def chance_of(case: Counts) -> float:
    """The chance of so few passes on the candidate if nothing had changed: Fisher's exact test, one-sided."""
    return sum(_chances(case.baseline_trials, case.trials, case.baseline_passes + case.passes)[: case.passes + 1])


def chance_of_all(cases: Mapping[Counts, int]) -> float:
    """The same for the sum over cases, given how many have each count: the exact Mantel-Haenszel test.

    With one trial a side, it is the sign test.
    """
    import numpy as np  # slow to import, and a run in which no case got worse does without it

    cases = {case: number for case, number in cases.items() if case.can_differ}
    passes = sum(case.passes * number for case, number in cases.items())
    if sum(case.trials * number for case, number in cases.items()) > _MOST_TRIALS_TO_SUM:
        return _approximate(cases, passes)
    total = np.ones(1)
    for case, number in sorted(cases.items()):
        chances = _chances(case.baseline_trials, case.trials, case.baseline_passes + case.passes)
        for _ in range(number):
            total = np.convolve(total, chances)
    return min(1, float(total[: passes + 1].sum()))


def _approximate(cases: Mapping[Counts, int], passes: int) -> float:
    mean = variance = 0.0
    for case, number in cases.items():
        both = case.baseline_trials + case.trials
        share = (case.baseline_passes + case.passes) / both
        mean += number * case.trials * share
        variance += number * case.trials * share * (1 - share) * case.baseline_trials / (both - 1)
    return NormalDist(mean, sqrt(variance)).cdf(passes + 0.5)


@cache
def _chances(baseline_trials: int, trials: int, all_passes: int) -> tuple[float, ...]:
    """Of each number of passes on the candidate, when all the passes fall on the trials at random."""
    ways = comb(baseline_trials + trials, all_passes)
    return tuple(
        comb(trials, passes) * comb(baseline_trials, all_passes - passes) / ways if passes <= all_passes else 0
        for passes in range(trials + 1)
    )
