"""How often the release decision is wrong, and how often its intervals cover the truth, in a seeded simulation.

The simulation draws the answers. Which cases are asked again, how often, and what they come to is Passline's own code.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from passline.lib.comparison.rounds import Answers, Known, Round, Yardstick, open_round
from passline.lib.statistics.exact import Counts
from passline.lib.statistics.first_asks import fell_alone, fell_together
from passline.lib.statistics.intervals import PairedSums, rate
from passline.lib.statistics.nights import find_fall
from passline.schemas.gates import RegressionsGate

from .measuring import print_header, print_row

REPEATS, CASES = 1000, 500
GATE = RegressionsGate(confirm=10)

Random = np.random.Generator
Change = Callable[[np.ndarray], np.ndarray]


class Baseline(NamedTuple):
    yardstick: Yardstick
    trials: int = 1
    nights: int = 1
    """The baseline's own included."""
    unrest: float = 0
    """The standard deviation of a night's shift in every case's log odds of passing."""
    confirmed: bool = True
    """Whether the baseline was itself run with `confirm` and a history."""


def _falls(cases: int, chance: float) -> Change:
    return lambda chances: np.concatenate([chances[: CASES - cases], [chance] * cases])


def _tenth_flaky(random: Random) -> np.ndarray:
    return np.concatenate([random.uniform(0.5, 0.95, 50), np.ones(450)])


def _none_certain(random: Random) -> np.ndarray:
    return np.concatenate([[0.01] * 50, random.uniform(0.3, 0.9, 50), [0.995] * 400])


UNCHANGED = {"Unchanged": _falls(0, 1)}
DROPS = {"One case falls to 0": _falls(1, 0), "100 cases fall to 80%": _falls(100, 0.8)}
SHALLOW = {"One to 20%": _falls(1, 0.2), "One to 50%": _falls(1, 0.5), "100 to 90%": _falls(100, 0.9)}
WITHOUT_HISTORY = [
    ("Called again", Baseline("fresh"), UNCHANGED | DROPS),
    ("Stored, 10 trials", Baseline("stored", trials=10), UNCHANGED | DROPS),
    ("Stored, 1 trial", Baseline("stored"), UNCHANGED | DROPS),
]
WITH_HISTORY = [
    ("30 nights", Baseline("history", nights=30), UNCHANGED | DROPS | SHALLOW),
    ("3 nights", Baseline("history", nights=3), UNCHANGED | DROPS),
    ("30 nights that differ a little", Baseline("history", nights=30, unrest=0.2), UNCHANGED | DROPS),
    ("30 nights that differ much", Baseline("history", nights=30, unrest=0.5), UNCHANGED | DROPS),
    ("30 nights, baseline run without `confirm`", Baseline("history", nights=30, confirmed=False), UNCHANGED),
    ("No history: stored, 1 trial", Baseline("stored"), UNCHANGED),
]


def _sums(differences: np.ndarray, sizes: np.ndarray) -> PairedSums:
    """`differences` has each cluster's sum."""
    sums = sizes.sum(), (sizes**2).sum(), differences.sum(), (differences**2).sum(), (differences * sizes).sum()
    return PairedSums(len(sizes), *map(float, sums))


def _on_a_night(random: Random, chances: np.ndarray, unrest: float) -> np.ndarray:
    odds = np.exp(random.normal(0, unrest))
    return chances * odds / (chances * odds + 1 - chances)


def _confirmed(
    random: Random, baseline: Baseline, passes: np.ndarray, chances: dict[str, np.ndarray], repeats: dict
) -> Round:
    """`passes` has a row a case, and a column a run: the history, the baseline, the candidate."""
    runs, has_record = passes.shape[1] - 1, baseline.yardstick == "history"
    known = [
        Known(
            str(case),
            fails=not row[-1],
            first_asks=Counts(row[-2], baseline.trials, row[-1], 1),
            record=(sum(row[:-1]), runs) if has_record else None,
            repeats=repeats.get(str(case), (0, 0)),
        )
        for case, row in enumerate(passes.tolist())
        if not row[-1] or (has_record and 2 * sum(row[:-1]) < runs)
    ]
    round = open_round(("candidate", "baseline"), GATE, baseline.yardstick, baseline.trials, known)
    while step := round.next_step():
        answers = {
            side: {
                id: Answers(int(random.binomial(step.trials, chances[side][int(id)])), step.trials)
                for id in step.case_ids
            }
            for side in round.sides
        }
        round = round.after(step, answers)
    return round


def _release(random: Random, usual: np.ndarray, change: Change, baseline: Baseline) -> tuple[str, float]:
    """One release's verdict, and its calls over those of a run without confirmation."""
    nights = [_on_a_night(random, usual, baseline.unrest) for _ in range(baseline.nights)]
    now = _on_a_night(random, change(usual), baseline.unrest)
    passes = np.column_stack([*(random.binomial(baseline.trials, night) for night in nights), random.binomial(1, now)])
    repeats = {}
    if baseline.yardstick == "history" and baseline.confirmed:
        own = _confirmed(random, baseline, passes[:, :-1], {"candidate": nights[-1]}, {})
        repeats = {id: (case.passes, case.trials) for id, case in own.new_passes.items()}
    round = _confirmed(random, baseline, passes, {"candidate": now, "baseline": nights[-1]}, repeats)
    findings, _ = round.findings(_sums(passes[:, -1] - passes[:, -2] / baseline.trials, np.ones(CASES)))

    first_asks = Counter(Counts(before, baseline.trials, after, 1) for before, after in passes[:, -2:].tolist())
    could_fall = int((passes[:, -2] > 0).sum())
    fell = fell_together(first_asks) or any(fell_alone(case, could_fall) for case in first_asks)
    fell = fell or (baseline.yardstick == "history" and find_fall(passes, np.ones_like(passes)) is not None)
    found = set(findings.values())
    verdict = "fail" if fell or "regression" in found else "inconclusive" if "unresolved" in found else "pass"
    return verdict, 1 + sum(len(step.case_ids) * step.trials for step in round.steps) / CASES


def _print_verdicts(random: Random, suite: Callable[[Random], np.ndarray], rows: list) -> None:
    print_header("Baseline", "Candidate", "Blocked", "Inconclusive", "Times the calls")
    for name, baseline, scenarios in rows:
        for scenario, change in scenarios.items():
            # A rate near 1% needs more releases to be told from it.
            repeats = REPEATS * (5 if scenario in UNCHANGED else 1)
            releases = (_release(random, suite(random), change, baseline) for _ in range(repeats))
            verdicts, calls = zip(*releases, strict=True)
            shares = (f"{verdicts.count(verdict) / repeats:.1%}" for verdict in ("fail", "inconclusive"))
            print_row(name, scenario, *shares, f"{np.mean(calls):.2f}")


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
    _print_verdicts(random, _tenth_flaky, WITHOUT_HISTORY)
    _print_verdicts(random, _none_certain, WITH_HISTORY)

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
