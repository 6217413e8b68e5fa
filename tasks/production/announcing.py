"""Telling Prefect about a canary's decision."""

from prefect.settings import get_current_settings

from ...lib.monitoring.plans import EXAMPLE_STORE
from ...lib.monitoring.reports import canary_markdown
from ...lib.notifications.messages import canary_lines, canary_link
from ...schemas.canaries import CanaryDecision
from ...schemas.releases import Ending
from ...store.canaries import mark_announced, was_announced
from ...store.store import Store
from ..step import step
from ..tracked import attach_report, deliver


def message(result: CanaryDecision) -> str:
    """The decision, and the gates that gave it."""
    return " ".join(canary_lines(result))


@step
def announce_canary(store: Store, result: CanaryDecision) -> Ending:
    """Attach the report to the flow run, and emit each of a plan's decisions once."""
    if str(result.report).startswith(store.url(f"{EXAMPLE_STORE}/")):
        store = Store(store.url(EXAMPLE_STORE))  # it must not use up the event of a real plan of its name
    # Once, because a schedule that is left running must not undo a later release with an old rollback.
    if not was_announced(store, result):
        fields = {"decision", "name", "control", "canary", "rollback_to", "registered_late", "report"}
        gates = [gate.name for gate in result.gates if gate.verdict == "fail"]
        more = {"message": message(result), "gates": gates, "link": canary_link(store, result)}
        # If this fails, the next look tries again.
        deliver(f"passline.canary.{result.decision}", "canary", result.name, result.model_dump(include=fields) | more)
        # Nobody listens on Prefect's temporary server, so a check by hand must not use the event up.
        if get_current_settings().api.url:
            mark_announced(store, result)
    attach_report(f"canary-{result.name}", canary_markdown(result), f"Decision: {result.decision}")
    return Ending(result.decision.capitalize(), message(result), failed=result.decision == "rollback")
