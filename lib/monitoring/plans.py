"""A canary's plan file, validated."""

from pathlib import Path

from ...schemas.canaries import CanaryPlan
from ..readers.settings import read_settings
from ..suites.confinement import EXAMPLES

EXAMPLE = "example:canary"
EXAMPLE_EVENTS = EXAMPLES / "canary" / "events.csv"


def read_canary_plan(location: str | Path) -> CanaryPlan:
    if str(location) == EXAMPLE:
        location = EXAMPLE_EVENTS.with_name("plan.yaml")
    return read_settings(
        CanaryPlan, str(location), "a plan: it needs name, control, canary, rollback_to, window and stop"
    )
