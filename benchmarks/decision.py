"""How often the release decision is wrong, and how often its intervals cover the truth, in a seeded simulation.

500 cases, a tenth of them flaky, each of those with a chance of passing between 0.5 and 0.95.
"""

from collections.abc import Callable

import numpy as np
from passline.lib.statistics.confirmation import Suspect, can_be_significant, find_regressed
from passline.lib.statistics.intervals import PairedSums, rate
from passline.schemas.gates import RegressionsGate

from .measuring import print_header, print_row

REPEATS, CASES, FLAKY = 1000, 500, 50
GATE = RegressionsGate(confirm=10)

SCENARIOS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Unchanged": lambda chances: chances,
    "One case broken": lambda chances: np.concatenate([chances[:-1], [0]]),
    "100 cases fall to 80%": lambda chances: np.concatenate([chances[:-100], [0.8] * 100]),
}
BASELINES = {"Called again": None, "Stored, 10 trials": 10, "Stored, 1 trial": 1}


def _sums(differences: np.ndarray, sizes: np.ndarray) -> PairedSums:
    """`differences` has each cluster's sum."""
    sums = sizes.sum(), (sizes**2).sum(), differences.sum(), (differences**2).sum(), (differences * sizes).sum()
    return PairedSums(len(sizes), *map(float, sums))


def _release(random: np.random.Generator, change: Callable, stored_trials: int | None) -> tuple[str, float]:
    """One release's verdict, and its calls over those of a run without confirmation."""
    before = np.concatenate([random.uniform(0.5, 0.95, FLAKY), np.ones(CASES - FLAKY)])
    now, trials = change(before), GATE.confirm
    baseline_passes, passes = random.binomial(stored_trials or 1, before), random.binomial(1, now)
    failing = passes == 0
    is_firm = stored_trials and can_be_significant(stored_trials, trials, failing.sum())
    chosen = np.flatnonzero(failing if is_firm else failing & (baseline_passes > 0))
    sides = 1 if stored_trials else 2
    affordable = GATE.max_calls // (trials * sides)

    def asked_again(case: int) -> Suspect:
        baseline = (
            (baseline_passes[case], stored_trials) if stored_trials else (random.binomial(trials, before[case]), trials)
        )
        return Suspect(int(baseline[0]), baseline[1], int(random.binomial(trials, now[case])), trials)

    suspects = [asked_again(case) for case in chosen[:affordable]]
    first_trials = _sums(passes - baseline_passes / stored_trials, np.ones(CASES)) if stored_trials else None
    findings, _ = find_regressed(suspects, bool(stored_trials), first_trials)
    is_open = "unresolved" in findings or len(chosen) > affordable
    verdict = "fail" if "regression" in findings else "inconclusive" if is_open else "pass"
    return verdict, 1 + len(suspects) * trials / CASES


def _covers(random: np.random.Generator, clusters: int, largest: int, share: float, drop: float) -> tuple[bool, bool]:
    """Whether the rate's interval and the paired difference's cover the truth. A cluster's cases mostly agree."""
    sizes = random.integers(1, largest + 1, clusters)

    def uniforms() -> np.ndarray:
        shared = np.repeat(random.random(clusters), sizes)
        return np.where(random.random(sizes.sum()) < 0.9, shared, random.random(sizes.sum()))

    difficulty = uniforms()
    before = difficulty < share
    now = np.where(uniforms() < 0.7, difficulty, uniforms()) < share - drop
    interval = rate(int(before.sum()), int(sizes.sum()), float((sizes**2).sum()))
    low, high = _sums(np.add.reduceat(now.astype(int) - before, np.cumsum(sizes) - sizes), sizes).interval()
    return interval.low <= share <= interval.high, low <= -drop <= high


def main() -> None:
    random = np.random.default_rng(0)
    print_header("Baseline", "Candidate", "Blocked", "Inconclusive", "Times the calls")
    for baseline, stored_trials in BASELINES.items():
        for scenario, change in SCENARIOS.items():
            verdicts, calls = zip(*(_release(random, change, stored_trials) for _ in range(REPEATS)), strict=True)
            shares = (f"{verdicts.count(verdict) / REPEATS:.1%}" for verdict in ("fail", "inconclusive"))
            print_row(baseline, scenario, *shares, f"{np.mean(calls):.2f}")

    print_header("Dataset", "A rate's interval covers", "A difference's interval covers")
    for dataset, clusters, largest in (
        ("10 cases", 10, 1),
        ("30 cases", 30, 1),
        ("500 cases", 500, 1),
        ("8 groups of up to 10", 8, 10),
        ("50 groups of up to 10", 50, 10),
    ):
        settings = [(share, drop) for share in (0.5, 0.8, 0.9, 0.95, 0.99) for drop in (0, 0.05, 0.2)]
        covered = np.array(
            [np.mean([_covers(random, clusters, largest, *each) for _ in range(REPEATS)], axis=0) for each in settings]
        )
        print_row(dataset, *(f"{column.mean():.1%} (at worst {column.min():.1%})" for column in covered.T))
