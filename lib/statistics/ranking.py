"""Which of several systems can be told from the best, and which are worth their cost."""

from collections.abc import Sequence

from .intervals import CONFIDENCE


def corrected_confidence(systems: int, figures: int = 1) -> float:
    """Bonferroni's correction. The truly best system has `systems - 1` rivals, any of which may lead by chance."""
    return 1 - (1 - CONFIDENCE) / ((systems - 1) * figures)


def dominates(one: Sequence[float], other: Sequence[float]) -> bool:
    """No figure is lower, and one is higher."""
    return one != other and all(own >= theirs for own, theirs in zip(one, other, strict=True))
