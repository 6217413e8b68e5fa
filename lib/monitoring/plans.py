"""A canary's plan file, validated."""

from pathlib import Path

from ...schemas.canaries import CanaryPlan
from ..readers.settings import read_settings
from ..suites.confinement import EXAMPLES

EXAMPLE = "example:canary"
EXAMPLE_EVENTS = EXAMPLES / "canary" / "events.csv"
EXAMPLE_STORE = "examples/canary"
"""A store of its own inside the user's, so that made-up events are never counted with real ones."""


def read_canary_plan(location: str | Path) -> CanaryPlan:
    if str(location) == EXAMPLE:
        location = EXAMPLE_EVENTS.with_name("plan.yaml")
    return read_settings(
        CanaryPlan, str(location), "a plan: it needs name, control, canary, rollback_to, window and stop"
    )
