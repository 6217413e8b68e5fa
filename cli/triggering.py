"""Sending a release event to a Prefect server, and following the flow run that it starts."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from .. import flows  # noqa: F401  (sets Prefect's defaults)

# isort: split
import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterId, FlowFilter, FlowFilterName
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.events import Event, Resource
from prefect.settings import get_current_settings

from ..lib.display.progress import log
from ..lib.readers.files import without_credentials
from ..lib.suites.loading import check_system_name
from ..schemas.errors import InputError, PasslineError
from ..schemas.releases import REFUSED, RELEASE_FLOW, STATE_NAMES, TRY_LABEL, VERDICT_LABEL
from ..schemas.values import EXIT_CODES
from ..tasks.publishing.releases import read_release

_POLL_S = 1
_SECONDS_TO_APPEAR = 120


class Sent(NamedTuple):
    event_id: UUID
    deployment_ids: list[UUID]
    """The deployments that listen for the event."""


class Outcome(NamedTuple):
    flow_run_id: UUID
    state: str
    message: str
    verdict: str | None
    exit_code: int


def check_release(event: str, payload: str) -> None:
    """Refuse what a worker would."""
    release = read_release(event, payload)
    check_system_name(release.suite, release.candidate)


def send_release(event: str, payload: dict[str, Any]) -> Sent:
    with server_client() as client:
        if not (listening := _listeners(client, event)):
            raise PasslineError(
                f"No deployment on the Prefect server listens for {event}; run `passline up` or `prefect deploy --all`"
            )
        resource = Resource({"prefect.resource.id": "passline.release"})
        message = Event(id=uuid4(), event=event, resource=resource, payload=payload)
        # Not emit_event, which sends in the background and only logs a failure.
        client.request("POST", "/events", json=[message.model_dump(mode="json")])
    return Sent(message.id, listening)


def await_outcome(sent: Sent, timeout: float) -> Outcome:
    """How the event's flow run ended. Where several deployments listen, a pass needs all of them to pass."""
    started, reported = time.monotonic(), None
    with server_client() as client:
        runs: list[FlowRun] = []
        while len(runs) < len(sent.deployment_ids) or not all(run.state and run.state.is_final() for run in runs):
            waited = time.monotonic() - started
            if not runs and waited > min(timeout, _SECONDS_TO_APPEAR):
                raise PasslineError(f"Event {sent.event_id} started no flow run; see its automation in Prefect")
            if waited > timeout:
                raise PasslineError(
                    f"No verdict after {timeout:,.0f} s: {reported}. If it has not started, see that a worker is running"
                )
            time.sleep(_POLL_S)
            found_all = len(runs) >= len(sent.deployment_ids)
            runs = [client.read_flow_run(run.id) for run in runs] if found_all else _runs_of(client, sent)
            if runs and (status := ", ".join(f"flow run {run.id} is {run.state_name}" for run in runs)) != reported:
                log.info("Now %s.", reported := status)
    return max(map(outcome_of, runs), key=lambda outcome: outcome.exit_code)


def outcome_of(run: FlowRun) -> Outcome:
    assert run.state
    name, message = run.state.name or "", run.state.message or ""
    # Anyone can mark a flow run Completed by hand, so this try must have labelled it with the verdict too.
    labelled = run.labels.get(VERDICT_LABEL) if run.labels.get(TRY_LABEL) == run.run_count else None
    for verdict, state_name in STATE_NAMES.items():
        if name == state_name and labelled == verdict:
            return Outcome(run.id, name, message, verdict, EXIT_CODES[verdict])
    return Outcome(run.id, name, message, None, (InputError if name == REFUSED else PasslineError).exit_code)


def _listeners(client: SyncPrefectClient, event: str) -> list[UUID]:
    deployments = client.read_deployments(flow_filter=FlowFilter(name=FlowFilterName(any_=[RELEASE_FLOW])))
    return [
        deployment.id
        for deployment in deployments
        if any(
            automation.enabled and event in getattr(automation.trigger, "expect", ())
            for automation in client.read_resource_related_automations(f"prefect.deployment.{deployment.id}")
        )
    ]


def _runs_of(client: SyncPrefectClient, sent: Sent) -> list[FlowRun]:
    newest = client.read_flow_runs(
        deployment_filter=DeploymentFilter(id=DeploymentFilterId(any_=sent.deployment_ids)),
        sort=FlowRunSort.EXPECTED_START_TIME_DESC,
        limit=200,
    )
    return [run for run in newest if run.parameters.get("event_id") == str(sent.event_id)]


@contextmanager
def server_client() -> Iterator[SyncPrefectClient]:
    if not (url := get_current_settings().api.url):
        raise InputError("Set PREFECT_API_URL to the Prefect server's address, such as http://127.0.0.1:4200/api")
    try:
        with get_client(sync_client=True) as client:
            yield client
    except (httpx.HTTPError, RuntimeError) as error:  # the latter is Prefect's for a failed version check
        cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        raise PasslineError(
            f"The Prefect server at {without_credentials(url)} does not answer as it should ({cause})"
        ) from error
