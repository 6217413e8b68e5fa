import numpy as np
import pytest
from passline.lib.monitoring.measures import CostPerTask, Percentile
from passline.lib.statistics.sequential import boundary, share_interval
from scipy import integrate, stats


@pytest.mark.parametrize("size", [30, 1000, 10**6])
def test_the_mixture_martingale_has_reached_its_threshold_at_the_boundary(size):
    total, scale = boundary(size, 0.05) * size**0.5, 100**-0.5

    def weighted(tilt):
        return np.exp(tilt * total - tilt**2 * size / 2) * stats.halfnorm.pdf(tilt, scale=scale)

    assert 20 <= integrate.quad(weighted, 0, 5 * total / size)[0] < 22


def test_bounds_on_a_share_agree_with_the_exact_binomial_test():
    exact = stats.binomtest(3, 200).proportion_ci(0.99)
    assert share_interval(3 / 200, 200, stats.norm.isf(0.005))[1:] == pytest.approx(exact)


def test_a_rare_rate_stays_within_its_bounds_over_many_looks():
    sizes = np.arange(1, 101) * 50
    paths = np.random.default_rng(0).binomial(50, 0.002, (200, 100)).cumsum(1)
    strayed = [
        any(share_interval(hits / n, n, boundary(n, 0.05)).low > 0.002 for hits, n in zip(path, sizes, strict=True))
        for path in paths
    ]
    assert np.mean(strayed) <= 0.05


def test_bounds_on_latency_and_cost_cover_the_truth_about_as_often_as_they_claim():
    random, size, one = np.random.default_rng(0), 1000, np.ones(1)
    covered = []
    for _ in range(400):
        values, done = np.sort(random.lognormal(0, 0.7, size)), random.random(size) < 0.8
        slow = Percentile(one * size, 0.95, values, np.zeros(size, int), np.ones(size)).interval(one, 1.96)
        sums = (size, done.sum(), values.sum(), values @ values, values @ done)
        cost = CostPerTask(*(one * each for each in sums)).interval(one, 1.96)
        covered.append([slow.low <= np.exp(0.7 * 1.645) <= slow.high, cost.low <= np.exp(0.245) / 0.8 <= cost.high])
    assert np.mean(covered, 0) == pytest.approx([0.95, 0.95], abs=0.03)
