"""Agreement between a judge and its labels, and a pass rate corrected for the judge's errors."""

import math
from statistics import NormalDist

from ...schemas.judges import Calibration, Contrast
from ...schemas.results import Estimate, Rate
from .intervals import CONFIDENCE


def kappa(right_accepts: int, false_rejects: int, false_accepts: int, right_rejects: int) -> float | None:
    """Cohen's kappa. None where chance alone would give full agreement."""
    by_chance = (right_accepts + false_accepts) * (false_accepts + right_rejects)
    by_chance += (right_accepts + false_rejects) * (false_rejects + right_rejects)
    return 2 * (right_accepts * right_rejects - false_accepts * false_rejects) / by_chance if by_chance else None


def corrected_rate(observed: float, size: float, false_accepts: Rate, false_rejects: Rate) -> Estimate | None:
    """Rogan and Gladen's estimate, with Lang and Reiczigel's interval, in which all three rates are uncertain.

    None for a judge that does no better than chance, whose verdicts say nothing of the true rate.
    """
    if false_accepts.value is None or false_rejects.value is None:
        return None
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    share, share_variance = _smoothed(observed * size, size, z**2 / 2)
    accepts, accepts_variance = _smoothed(false_accepts.count, false_accepts.total, 1)
    rejects, rejects_variance = _smoothed(false_rejects.count, false_rejects.total, 1)
    skill, smoothed_skill = 1 - false_accepts.value - false_rejects.value, 1 - accepts - rejects
    if min(skill, smoothed_skill) <= 0:
        return None
    value, centre = (observed - false_accepts.value) / skill, (share - accepts) / smoothed_skill
    variance = share_variance + centre**2 * rejects_variance + (1 - centre) ** 2 * accepts_variance
    spread = z * math.sqrt(variance) / smoothed_skill
    centre += 2 * z**2 * (centre * rejects_variance - (1 - centre) * accepts_variance)
    value, low, high = (min(max(each, 0), 1) for each in (value, centre - spread, centre + spread))
    return Estimate(value=value, low=min(low, value), high=max(high, value))


def _smoothed(count: float, total: float, added: float) -> tuple[float, float]:
    """A share and its variance, after adding so many successes and as many failures."""
    share = (count + added) / (total + 2 * added)
    return share, share * (1 - share) / (total + 2 * added)


def contrast(first: Calibration, second: Calibration) -> Contrast:
    first_missed, second_missed = ({each.id for each in found.disagreements} for found in (first, second))
    wins, losses = len(second_missed - first_missed), len(first_missed - second_missed)
    from scipy.special import bdtr  # slow to import

    p_value = min(1, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5))) if wins + losses else 1
    return Contrast(only_first_right=wins, only_second_right=losses, p_value=p_value)
