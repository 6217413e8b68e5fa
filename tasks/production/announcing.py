"""Telling Prefect about a canary's decision."""

from prefect.client.orchestration import get_client
from prefect.events import Event, Resource
from prefect.settings import get_current_settings

from ...lib.monitoring.reports import canary_markdown, headline
from ...schemas.canaries import CanaryDecision
from ...schemas.releases import Ending
from ...store.canaries import mark_announced, was_announced
from ...store.store import Store
from ..step import step
from ..tracked import attach_report


def message(result: CanaryDecision) -> str:
    """The decision, and the gates that gave it."""
    decisive = "fail" if result.decision == "rollback" else "inconclusive"
    gates = [f"Gate {gate.name}: {gate.reason}." for gate in result.gates if gate.verdict == decisive]
    late = ["The plan was first seen after its window began."] if result.registered_late else []
    return " ".join([f"{result.decision.upper()} {headline(result)}.", *gates, *late])


@step
def announce_canary(store: Store, result: CanaryDecision) -> Ending:
    """Attach the report to the flow run, and emit each of a plan's decisions once."""
    # Once, because a schedule that is left running must not undo a later release with an old rollback.
    if not was_announced(store, result):
        fields = {"decision", "name", "control", "canary", "rollback_to", "registered_late", "report"}
        gates = [gate.name for gate in result.gates if gate.verdict == "fail"]
        event = Event(
            event=f"passline.canary.{result.decision}",
            resource=Resource(
                {"prefect.resource.id": f"passline.canary.{result.name}", "prefect.resource.name": result.name}
            ),
            payload=result.model_dump(include=fields) | {"message": message(result), "gates": gates},
        )
        # Not emit_event, which returns before the server has it. If this fails, the next look tries again.
        with get_client(sync_client=True) as client:
            client.request("POST", "/events", json=[event.model_dump(mode="json")])
        # Nobody listens on Prefect's temporary server, so a check by hand must not use the event up.
        if get_current_settings().api.url:
            mark_announced(store, result)
    attach_report(f"canary-{result.name}", canary_markdown(result), f"Decision: {result.decision}")
    return Ending(result.decision.capitalize(), message(result), failed=result.decision == "rollback")
