"""pass^k and pass@k: the chance that all, and that any, of k trials of a case pass. Both estimates are unbiased."""

from collections.abc import Mapping
from math import comb, fsum

from ...schemas.results import Reliability


def chance_all(passes: int, trials: int, k: int) -> float:
    return comb(passes, k) / comb(trials, k)


def reliability(cases: Mapping[int, int], trials: int) -> list[Reliability]:
    """`cases` counts them by how many of their trials passed."""
    total = sum(cases.values())
    return [
        Reliability(
            k=k,
            pass_all=fsum(number * chance_all(passes, trials, k) for passes, number in cases.items()) / total,
            pass_any=1
            - fsum(number * chance_all(trials - passes, trials, k) for passes, number in cases.items()) / total,
        )
        for k in (range(1, trials + 1) if trials > 1 and total else ())
    ]
