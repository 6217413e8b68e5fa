"""Intervals that may be looked at again and again, for figures weighted over categories.

Each is an ordinary interval whose normal quantile is replaced by the boundary of a confidence sequence.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtr

Numbers = NDArray[np.float64]

_MIXTURE_SIZE = 100
"""Makes the boundary lowest near 1,000 observations. It rises only slowly after that."""


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def boundary(size: float, risk: float) -> float:
    """How many standard errors an estimate ever strays to one side, except with probability `risk`.

    This is Robbins's one-sided normal mixture, solved in a closed form that errs on the wide side.
    """
    ratio = size / _MIXTURE_SIZE
    return math.sqrt(2 * (1 + 1 / ratio) * math.log(math.sqrt(1 + ratio) / (2 * risk) + 1))


def weighted_size(weights: Numbers, sizes: Numbers) -> float:
    """Kish's effective sample size."""
    return float(1 / np.sum(weights**2 / sizes))


def size_for_share(weights: Numbers, counts: Numbers, sizes: Numbers) -> float:
    """The size of a plain sample that would tell as much about the weighted share."""
    # Smoothed, so that a heavy category whose few events all agree does not pass for certain.
    shares = (counts + 1) / (sizes + 2)
    overall = weights @ shares
    variance = np.sum(weights**2 * shares * (1 - shares) / sizes)
    return min(weighted_size(weights, sizes), float(overall * (1 - overall) / variance))


def share_interval(share: float, size: float, errors: float) -> Interval:
    """Clopper and Pearson's interval, which stays honest for rare events, with tails of so many standard errors."""
    share = min(max(share, 0), 1)
    tail, hits, misses = float(ndtr(-errors)), share * size, (1 - share) * size
    low = float(betaincinv(hits, misses + 1, tail)) if hits > 1e-9 else 0
    high = 1 - float(betaincinv(misses, hits + 1, tail)) if misses > 1e-9 else 1
    return Interval(share, low, high)


def excess(first: Interval, second: Interval, factor: float = 1) -> Interval:
    """`first - factor * second` for independent figures, from the distances to their own limits (MOVER)."""
    value = first.value - factor * second.value
    below = math.hypot(first.value - first.low, factor * (second.high - second.value))
    above = math.hypot(first.high - first.value, factor * (second.value - second.low))
    return Interval(value, value - below, value + above)
