"""Telling a case that broke from one that is flaky, on trials made after it came under suspicion."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from math import comb
from typing import Literal

import numpy as np

from .intervals import PairedSums

ALPHA = 0.01

Finding = Literal["regression", "flaky", "unresolved"]


@dataclass(frozen=True)
class Suspect:
    """Trials with a known result. The baseline's are fresh or stored; the candidate's are always fresh."""

    baseline_passes: int
    baseline_trials: int
    passes: int = 0
    trials: int = 0
    has_undecided_trials: bool = False

    @property
    def dropped(self) -> bool:
        return self.passes * self.baseline_trials < self.baseline_passes * self.trials


def can_be_significant(baseline_trials: int, trials: int, suspects: int) -> bool:
    """Whether even the clearest result, all passes against none, would pass the test for one suspect."""
    return comb(baseline_trials + trials, trials) >= suspects / ALPHA


def fell(case: Suspect, cases_tested: int) -> bool:
    return _p_value([case]) <= ALPHA / cases_tested


def totals_dropped(first_trials: PairedSums) -> bool:
    """The one-sided paired test that guards against a broad drop where the stored baseline is thin."""
    return first_trials.interval(1 - 2 * ALPHA)[1] < 0


def find_regressed(
    suspects: Sequence[Suspect], baseline_is_stored: bool, first_trials: PairedSums | None = None
) -> tuple[list[Finding], bool]:
    """A finding for each suspect, and whether there is a broad drop."""
    findings: list[Finding] = [_on_its_own(suspect, len(suspects), baseline_is_stored) for suspect in suspects]
    # A case that broke outright would make the rest look guilty by association, so it stays out of the pool.
    rest = [index for index, finding in enumerate(findings) if finding != "regression" and suspects[index].trials]
    pool = [suspects[index] for index in rest]
    thin = [each for each in pool if baseline_is_stored and _is_thin(each, len(suspects))]
    # A thin baseline's trials chose the suspects, so they are no fair sample for the pooled test.
    broad = _p_value([each for each in pool if each not in thin]) <= ALPHA
    broad = broad or bool(thin and first_trials and totals_dropped(first_trials))
    if broad:
        for index in [index for index in rest if suspects[index].dropped] or rest:
            findings[index] = "regression"
    return findings, broad


def _is_thin(suspect: Suspect, suspects: int) -> bool:
    return not can_be_significant(suspect.baseline_trials, suspect.trials, suspects)


def _on_its_own(suspect: Suspect, suspects: int, baseline_is_stored: bool) -> Finding:
    if not _is_thin(suspect, suspects):
        broke = fell(suspect, suspects)
    elif baseline_is_stored and can_be_significant(suspect.trials, suspect.trials, suspects):
        broke = suspect.passes == 0 and suspect.baseline_passes > 0
    else:
        return "unresolved"
    if broke:
        return "regression"
    return "unresolved" if suspect.has_undecided_trials else "flaky"


def _p_value(suspects: Sequence[Suspect]) -> float:
    """The chance of so few passes on the candidate if nothing had changed.

    For one suspect this is Fisher's exact test, one-sided; for several, the exact Mantel-Haenszel test.
    """
    tables = [_chances(each.baseline_trials, each.trials, each.baseline_passes + each.passes) for each in suspects]
    return float(reduce(np.convolve, tables, np.ones(1))[: sum(each.passes for each in suspects) + 1].sum())


@cache
def _chances(baseline_trials: int, trials: int, all_passes: int) -> np.ndarray:
    from scipy.stats import hypergeom  # slow to import, and needed only where there are suspects

    return hypergeom.pmf(np.arange(trials + 1), baseline_trials + trials, all_passes, trials)
