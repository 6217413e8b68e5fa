"""Asking a suspect again in steps, against its record over earlier runs, until the answer is clear."""

from math import ceil

from .confirmation import Finding, Suspect, can_be_significant, fell

STEADY = 0.85
"""A case that passes this share of its trials is not known to be flaky."""

_LOOKS = (0.1, 0.2, 0.5, 1, 2, 4)
_NEAR = 0.2
_RARE = 0.15


def looks(confirm: int) -> list[int]:
    """After how many trials each step ends: 1, 2, 5, 10, 20 and 40 for `confirm: 10`."""
    return sorted({ceil(confirm * share) for share in _LOOKS})


def is_expected_to_pass(case: Suspect) -> bool:
    """History alone never excuses a case that the baseline passes: the baseline may have fixed it."""
    passes, trials, *_ = case.against_record
    return case.counts.mostly_passed or 0 < trials <= 2 * passes


def passes_rarely(case: Suspect) -> bool:
    """A pass of such a case is a fix or luck, and a later release must know which."""
    passes, trials, *_ = case.against_record
    return passes < _RARE * trials


def finding_so_far(suspect: Suspect, suspects: int, is_last_look: bool) -> Finding | None:
    """None while more trials could tell."""
    own, record = suspect.counts, suspect.against_record
    tests = suspects * len(_LOOKS)
    if fell(record, tests) or fell(own, tests):
        return "regression"
    # One trial of the baseline says that the case can pass, and nothing about how often.
    yardstick = max([record, own] if own.baseline_trials > 1 else [record], key=lambda counts: counts.shortfall)
    passes_needed = 2 if yardstick.baseline_passes >= STEADY * yardstick.baseline_trials else 1
    if suspect.passes >= passes_needed and round(yardstick.shortfall, 9) < _NEAR:
        return suspect.when_cleared
    if not is_last_look:
        return None
    if not can_be_significant(max(record.baseline_trials, own.trials), own.trials, suspects):
        return "unresolved"
    return "regression" if own.collapsed else suspect.when_cleared
