"""Runs whose process died, and so could not ask for another try itself.

A flow's `on_crashed` hook cannot do this, since the worker marks the run as crashed once more after it. Nor can an
automation on heartbeats, which forgets its runs when a restart deploys it again.
"""

from datetime import UTC, datetime, timedelta

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.settings import get_current_settings
from prefect.states import Crashed

from ..flows._unattended import give_up, next_try
from .projects import deployments_of

_SETTLED_AFTER = timedelta(seconds=30)
_WORTH_RESUMING_FOR = timedelta(days=1)
_MISSED_HEARTBEATS = 3
_GIVEN_UP = "passline.given-up"
"""A label with the crashed state's id."""


def take_up_crashes(client: SyncPrefectClient, project: str, reachable_since: datetime) -> None:
    """No run is blamed for its silence before `reachable_since`, when the server may have been away."""
    now, states = datetime.now(UTC), [StateType.RUNNING, StateType.CRASHED]
    ours = DeploymentFilter.model_validate({"id": {"any_": [each.id for each in deployments_of(client, project)]}})
    recent = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": states}}, "expected_start_time": {"after_": now - _WORTH_RESUMING_FOR}}
    )
    for run in client.read_flow_runs(deployment_filter=ours, flow_run_filter=recent):
        assert run.state
        if run.state.is_running():
            if _has_fallen_silent(client, run, max(run.state.timestamp, reachable_since)):
                client.set_flow_run_state(run.id, Crashed(message="Its heartbeats stopped."))
        elif now - run.state.timestamp >= _SETTLED_AFTER and run.labels.get(_GIVEN_UP) != str(run.state.id):
            _retry_or_give_up(client, run)


def _has_fallen_silent(client: SyncPrefectClient, run: FlowRun, watched_since: datetime) -> bool:
    """Where the worker died too, nothing reports the crash. A run that never had a heartbeat cannot be judged."""
    if not (seconds := get_current_settings().flows.heartbeat_frequency):
        return False
    limit = datetime.now(UTC) - timedelta(seconds=seconds * _MISSED_HEARTBEATS)
    if watched_since > limit:
        return False
    beats = {"event": {"name": ["prefect.flow-run.heartbeat"]}, "resource": {"id": [f"prefect.flow-run.{run.id}"]}}
    newest = client.request("POST", "/events/filter", json={"filter": beats | {"order": "DESC"}, "limit": 1}).json()
    return any(datetime.fromisoformat(event["occurred"]) < limit for event in newest["events"])


def _retry_or_give_up(client: SyncPrefectClient, run: FlowRun) -> None:
    assert run.state
    # Prefect does not count a try that crashed before it ran, which would then be repeated for ever.
    begun = sum(state.name == "Pending" for state in client.read_flow_run_states(run.id))
    counted = run.model_copy(update={"run_count": max(run.run_count, begun, 1)})
    if retry := next_try(counted, f"The flow run {run.name} crashed: {run.state.message}"):
        client.set_flow_run_state(run.id, retry)
    else:
        client.update_flow_run_labels(run.id, {_GIVEN_UP: str(run.state.id)})
        give_up(counted, "its process was stopped")
