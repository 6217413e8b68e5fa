"""Whether the two runs' own trials show a drop, before any case is asked again."""

from collections.abc import Mapping

from .exact import Counts, chance_of, chance_of_all

ALPHA = 0.005
_LEAST_ALPHA = 0.001


def alpha_for_a_check(checks: int) -> float:
    """The checks share the risk, but ten cases that all got worse are beyond chance in a suite of any size."""
    return max(ALPHA / checks, _LEAST_ALPHA)


def fell_together(cases: Mapping[Counts, int], alpha: float = ALPHA) -> bool:
    return any(case.shortfall > 0 for case in cases) and chance_of_all(cases) <= alpha


def fell_alone(case: Counts, cases_that_could: int) -> bool:
    """`cases_that_could` is counted on the baseline, so that the candidate's other failures cannot soften the test."""
    return chance_of(case) <= ALPHA / cases_that_could


def shortfall(cases: Mapping[Counts, int]) -> float:
    """The size of a drop in cases: one that went from always to never counts 1, and one that improved takes off."""
    return round(sum(case.shortfall * number for case, number in sorted(cases.items())), 6)
