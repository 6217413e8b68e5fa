"""Runs whose process died, and so could not ask for another try itself.

A flow's `on_crashed` hook cannot do this, since the worker marks the run as crashed once more after it.
"""

from datetime import UTC, datetime, timedelta

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import StateType
from prefect.client.schemas.responses import DeploymentResponse
from prefect.events import EventTrigger
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, Posture
from prefect.settings import get_current_settings

from ..flows._unattended import give_up, next_try
from .projects import deployments_of

_SETTLED_AFTER = timedelta(seconds=10)
_WORTH_RESUMING_FOR = timedelta(days=1)
_MISSED_HEARTBEATS = 3
_GIVEN_UP = "passline.given-up"
"""A label with the crashed state's id."""


def watch_heartbeats(client: SyncPrefectClient, deployments: list[DeploymentResponse]) -> None:
    """Where the worker died too, nothing reports the crash, and the run would be Running for ever."""
    if not (seconds := get_current_settings().flows.heartbeat_frequency):
        return
    for deployment in deployments:
        resource = f"prefect.deployment.{deployment.id}"
        silence = EventTrigger(
            posture=Posture.Proactive,
            match={"prefect.resource.id": "prefect.flow-run.*"},
            match_related={"prefect.resource.id": resource},
            for_each={"prefect.resource.id"},
            after={"prefect.flow-run.heartbeat"},
            expect={"prefect.flow-run.*"},
            within=timedelta(seconds=seconds * _MISSED_HEARTBEATS),
        )
        crash = ChangeFlowRunState(name=None, state=StateType.CRASHED, message="Its heartbeats stopped.", force=False)
        name = f"passline-{deployment.name}-silent"
        client.create_automation(AutomationCore(name=name, trigger=silence, actions=[crash], owner_resource=resource))


def take_up_crashes(client: SyncPrefectClient, project: str) -> None:
    now = datetime.now(UTC)
    ours = DeploymentFilter.model_validate({"id": {"any_": [each.id for each in deployments_of(client, project)]}})
    crashed = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": [StateType.CRASHED]}}, "expected_start_time": {"after_": now - _WORTH_RESUMING_FOR}}
    )
    for run in client.read_flow_runs(deployment_filter=ours, flow_run_filter=crashed):
        if (
            not run.state
            or now - run.state.timestamp < _SETTLED_AFTER
            or run.labels.get(_GIVEN_UP) == str(run.state.id)
        ):
            continue
        # Prefect does not count a try that crashed before it ran, which would then be repeated for ever.
        retries = sum(state.name == "AwaitingRetry" for state in client.read_flow_run_states(run.id))
        counted = run.model_copy(update={"run_count": max(run.run_count, retries + 1)})
        if retry := next_try(counted, f"The flow run {run.name} crashed: {run.state.message}"):
            client.set_flow_run_state(run.id, retry)
        else:
            client.update_flow_run_labels(run.id, {_GIVEN_UP: str(run.state.id)})
            give_up(counted, "its process was stopped")
