"""Whether a run's first asks, taken together, are worse than its system's earlier runs."""

from collections import Counter
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .exact import Counts, chance_of_all
from .stepwise import STEADY

Table = NDArray[np.int32]
"""A row a case and a column a run, oldest first. The candidate's is the last."""

_ALPHA = 0.001
_FEWEST_RUNS_FOR_A_SLIDE = 6


@dataclass(frozen=True)
class Fall:
    kind: Literal["drop", "slide"]
    shortfall: float
    """How many cases' worth of passes the candidate is short of."""
    worse: NDArray[np.intp]
    """The rows that usually passed, and that the candidate passes less often."""


def find_fall(passes: Table, trials: Table) -> Fall | None:
    """Steady cases are also tested apart, since the noise of the flaky ones, or their fixes, would drown them."""
    runs = passes.shape[1]
    steady = passes.sum(1) >= STEADY * trials.sum(1)
    cuts: dict[Literal["drop", "slide"], int] = {"drop": runs - 1}
    if runs >= _FEWEST_RUNS_FOR_A_SLIDE:
        cuts["slide"] = runs // 2
    for kind, cut in cuts.items():
        for rows in (np.arange(len(passes)), np.flatnonzero(steady)):
            own, asked = passes[rows], trials[rows]
            if not _fell_after(own, asked, cut):
                continue
            before = _shares(own[:, :cut], asked[:, :cut])
            short = before - _shares(own[:, -1:], asked[:, -1:])
            # A slide that the candidate has mostly made good is over.
            if np.nansum(short) >= np.nansum(before - _shares(own[:, cut:], asked[:, cut:])) / 2:
                return Fall(kind, round(float(np.nansum(short)), 6), rows[(short > 0) & (before >= 0.5)])
    return None


def _shares(passes: Table, trials: Table) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return passes.sum(1) / trials.sum(1)


def _fell_after(passes: Table, trials: Table, cut: int) -> bool:
    sums = [table[:, part].sum(1).tolist() for part in (slice(cut), slice(cut, None)) for table in (passes, trials)]
    chance = chance_of_all(Counter(map(Counts, *sums)))
    if chance > _ALPHA:
        return False
    normal = NormalDist()
    return normal.inv_cdf(max(chance, 1e-300)) <= normal.inv_cdf(_ALPHA) * _spread(passes[:, :-1], trials[:, :-1])


def _spread(passes: Table, trials: Table) -> float:
    """How many times wider than chance the earlier runs scatter, and at least 1.

    It is taken from the steps between neighbouring runs, which a slow slide does not widen.
    """
    share = np.nan_to_num(_shares(passes, trials))[:, None]
    excess, variance = (passes - trials * share).sum(0), (trials * share * (1 - share)).sum(0)
    by_chance = (variance[1:] + variance[:-1]).sum()
    return max(1, float(np.sqrt((np.diff(excess) ** 2).sum() / by_chance))) if by_chance else 1
