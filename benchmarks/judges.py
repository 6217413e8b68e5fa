"""How often the interval of a corrected pass rate holds the true rate, in a seeded simulation."""

from itertools import product

import numpy as np
from passline.lib.statistics.intervals import rate
from passline.lib.statistics.judges import corrected_rate

TRUE_RATES = (0.1, 0.5, 0.8, 0.95)
ERROR_RATES = ((0.02, 0.02), (0.05, 0.15), (0.15, 0.05), (0.15, 0.15))
SIZES = ((30, 50), (100, 200), (100, 5000), (500, 200))
"""Examples of each label in the calibration, and answers in the run."""


def coverage(
    true_rate: float, errors: tuple[float, float], sizes: tuple[int, int], draws: int, seed: int = 0
) -> tuple[float, float]:
    """The share of draws in which the corrected interval holds the true rate, and in which the raw one does."""
    (false_accept, false_reject), (labels, answers) = errors, sizes
    random = np.random.default_rng(seed)
    chances = [true_rate * (1 - false_reject) + (1 - true_rate) * false_accept, false_accept, false_reject]
    corrected = raw = 0
    for accepted, accepts, rejects in random.binomial([answers, labels, labels], chances, (draws, 3)).tolist():
        found = corrected_rate(accepted / answers, answers, rate(accepts, labels), rate(rejects, labels))
        corrected += bool(found and found.low <= true_rate <= found.high)
        observed = rate(accepted, answers)
        raw += observed.low <= true_rate <= observed.high
    return corrected / draws, raw / draws


def main() -> None:
    print(
        "| Examples of each label | Answers | Corrected, mean | Corrected, worst | Raw, mean |\n|---|---|---|---|---|"
    )
    for sizes in SIZES:
        settings = enumerate(product(TRUE_RATES, ERROR_RATES))
        corrected, raw = np.array([coverage(*setting, sizes, 2000, seed) for seed, setting in settings]).T
        print(f"| {sizes[0]} | {sizes[1]:,} | {corrected.mean():.1%} | {corrected.min():.1%} | {raw.mean():.1%} |")
