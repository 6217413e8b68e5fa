"""Telling a case that broke from one that is flaky, on trials made after it came under suspicion."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, sqrt
from statistics import NormalDist
from typing import Literal

from .exact import Counts, chance_of, chance_of_all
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
    record: tuple[int, int] | None = None
    """Passes and trials over the baseline and its history."""

    @property
    def counts(self) -> Counts:
        return Counts(self.baseline_passes, self.baseline_trials, self.passes, self.trials)

    @property
    def against_record(self) -> Counts:
        return Counts(*self.record, self.passes, self.trials) if self.record else self.counts

    @property
    def when_cleared(self) -> Finding:
        """A case that used to pass and has not passed once is not flaky, however many suspects weaken its test."""
        never_passes = self.counts.collapsed or self.against_record.collapsed
        return "unresolved" if self.has_undecided_trials or never_passes else "flaky"


def can_be_significant(baseline_trials: int, trials: int, suspects: int) -> bool:
    """Whether even the clearest result, all passes against none, would pass the test for one suspect."""
    return comb(baseline_trials + trials, trials) >= suspects / ALPHA


def fell(case: Counts, cases_tested: int) -> bool:
    return chance_of(case) <= ALPHA / cases_tested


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
    # A thin baseline's trials chose the suspects, so they are no fair sample for the pooled test.
    fair = [each.counts for each in pool if not (baseline_is_stored and _is_thin(each, len(suspects)))]
    broad = bool(fair) and chance_of_all(Counter(fair)) <= ALPHA
    broad = broad or bool(len(fair) < len(pool) and first_trials and totals_dropped(first_trials))
    if broad:
        for index in [index for index in rest if suspects[index].counts.shortfall > 0] or rest:
            findings[index] = "regression"
    return findings, broad


def too_poor_to_clear(cleared: Mapping[str, Suspect]) -> list[str]:
    """Those that never failed before and now fail most trials, where a few stored trials cannot show that they fell.

    Among many flaky cases some are like that by luck, so they must be most of those that would be cleared.
    """
    poor = {
        id: case
        for id, case in cleared.items()
        if 0 < case.against_record.baseline_passes == case.against_record.baseline_trials
        and 2 * case.passes < case.trials
    }
    passes, trials = sum(case.passes for case in poor.values()), sum(case.trials for case in poor.values())
    if 2 * len(poor) <= len(cleared):
        return []
    chance_if_half_passed = NormalDist(trials / 2, sqrt(trials) / 2).cdf(passes + 0.5)
    return list(poor) if chance_if_half_passed <= ALPHA else []


def _is_thin(suspect: Suspect, suspects: int) -> bool:
    return not can_be_significant(suspect.baseline_trials, suspect.trials, suspects)


def _on_its_own(suspect: Suspect, suspects: int, baseline_is_stored: bool) -> Finding:
    if not _is_thin(suspect, suspects):
        broke = fell(suspect.counts, suspects)
    elif baseline_is_stored and can_be_significant(suspect.trials, suspect.trials, suspects):
        broke = suspect.passes == 0 and suspect.baseline_passes > 0
    else:
        return "unresolved"
    return "regression" if broke else suspect.when_cleared
