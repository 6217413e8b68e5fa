"""How often the canary decision is wrong, in seeded trials of 100 looks each through the product's own gates."""

from collections import Counter
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from passline.lib.monitoring.decision import decision_of, gates_of
from passline.lib.monitoring.measures import Observed, Shares, Side
from passline.schemas.canaries import CanaryPlan, Decision

from .measuring import print_header, print_row

TRIALS, LOOKS = 400, 100
CONTROL_EVENTS, CANARY_EVENTS = 20_000, 5_000
MARGIN, TIMEOUT_LIMIT = 0.03, 0.02

COMPLETION = np.array([0.95, 0.85, 0.65])
USUAL, EASIER, HARDER = (0.5, 0.3, 0.2), (0.8, 0.13, 0.07), (0.25, 0.3, 0.45)

PLAN = CanaryPlan.model_validate(
    {
        "name": "simulated",
        "control": "1",
        "canary": "2",
        "rollback_to": "1",
        "window": {"start": "2026-01-01T00:00:00Z", "hours": 24, "grace_minutes": 0},
        "stop": {"completion_rate": {"max_drop": MARGIN}, "timeout_rate": {"max": TIMEOUT_LIMIT}},
    }
)


class Scenario(NamedTuple):
    drop: float = 0
    mix: tuple[float, ...] = USUAL
    timeouts: float = 0.005
    all_late: bool = False
    """Every event arrives after the window, so that each look could promote."""


SCENARIOS = {
    "equal": Scenario(),
    "equal, harder questions": Scenario(mix=HARDER),
    "drops by half the margin": Scenario(MARGIN / 2),
    "drops by 1.03 margins": Scenario(MARGIN * 1.03),
    "drops by 1.03 margins, easier questions": Scenario(MARGIN * 1.03, EASIER),
    "drops by 1.03 margins, every look may promote": Scenario(MARGIN * 1.03, all_late=True),
    "drops by twice the margin": Scenario(MARGIN * 2),
    "drops by twice the margin, easier questions": Scenario(MARGIN * 2, EASIER),
    "timeouts at 1.03 times their limit": Scenario(timeouts=TIMEOUT_LIMIT * 1.03),
    "timeouts at twice their limit": Scenario(timeouts=TIMEOUT_LIMIT * 2),
}


def _looks(random: np.random.Generator, events: int, scenario: Scenario) -> list[Side]:
    """One side's running totals at each look."""
    sizes = random.multinomial(events // LOOKS, scenario.mix, LOOKS)
    unfinished_share = 1 - COMPLETION + scenario.drop
    unfinished = random.binomial(sizes, unfinished_share)
    timeouts = random.binomial(unfinished, scenario.timeouts / unfinished_share)
    return [
        Side(size, {"completion_rate": Shares(size, failed), "timeout_rate": Shares(size, slow)}, np.ones(10))
        for size, failed, slow in np.cumsum(np.stack([sizes, unfinished, timeouts], 1), 0, float)
    ]


def trial(random: np.random.Generator, scenario: Scenario) -> Decision:
    """The first decision that is not to wait."""
    sides = zip(_looks(random, CONTROL_EVENTS, Scenario()), _looks(random, CANARY_EVENTS, scenario), strict=True)
    for number, (control, canary) in enumerate(sides, 1):
        now = PLAN.window.start + timedelta(hours=PLAN.window.hours * (1 if scenario.all_late else number / LOOKS))
        decision = decision_of(gates_of(PLAN, Observed(["easy", "medium", "hard"], control, canary, False), now))
        if decision != "wait":
            return decision
    return "wait"


def main() -> None:
    print(
        f"{TRIALS} trials a row, {LOOKS} looks each; {CONTROL_EVENTS:,} control and {CANARY_EVENTS:,} canary events; "
        f"completion {COMPLETION @ USUAL:.0%}, max_drop {MARGIN}, timeout_rate max {TIMEOUT_LIMIT}."
    )
    print_header("The canary", "Promoted", "Rolled back", "Still waiting")
    for seed, (name, scenario) in enumerate(SCENARIOS.items()):
        random = np.random.default_rng(seed)
        decisions = Counter(trial(random, scenario) for _ in range(TRIALS))
        print_row(name, *(f"{decisions[each] / TRIALS:.1%}" for each in ("promote", "rollback", "wait")))
