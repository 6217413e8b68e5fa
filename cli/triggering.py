"""Sending a release event to a Prefect server, and following the flow run that it starts."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from .. import flows  # noqa: F401  (sets Prefect's defaults)

# isort: split
import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterId
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.events import Event, Resource
from prefect.settings import get_current_settings

from ..lib.display.progress import log
from ..lib.readers.files import without_credentials
from ..lib.suites.loading import check_system_name, suite_name_in
from ..lib.suites.project_file import project_around
from ..schemas.errors import InputError, PasslineError
from ..schemas.projects import address_of
from ..schemas.releases import REFUSED, STATE_NAMES, SUITE_LABEL, TRY_LABEL, VERDICT_LABEL
from ..schemas.values import EXIT_CODES
from ..tasks.publishing.listeners import release_listeners
from ..tasks.publishing.releases import read_release

_POLL_S = 1
_SECONDS_TO_APPEAR = 120
_WAIT_AFTER_A_CRASH = timedelta(seconds=60)


class Sent(NamedTuple):
    event_id: UUID
    deployment_ids: list[UUID]
    """The deployments that listen for the event."""
    project: str
    suite: str | None
    """Its name, if the suite is on this machine too."""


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


def send_release(event: str, payload: dict[str, Any], project: str | None = None) -> Sent:
    """To `project`, else to that of the working folder, else to the server's only one."""
    project, suite = project or project_around(Path.cwd()), suite_name_in(payload["suite"])
    with server_client() as client:
        project, listening = _addressee(release_listeners(client, event), event, project)
        resource = Resource({"prefect.resource.id": address_of(project)})
        meant = {"project": project} | ({"suite_name": suite} if suite else {})
        message = Event(id=uuid4(), event=event, resource=resource, payload=payload | meant)
        # Not emit_event, which sends in the background and only logs a failure.
        client.request("POST", "/events", json=[message.model_dump(mode="json")])
    return Sent(message.id, listening, project, suite)


def _addressee(listening: dict[str, set[UUID]], event: str, project: str | None) -> tuple[str, list[UUID]]:
    names = ", ".join(sorted(listening))
    if project is None and len(listening) > 1:
        raise InputError(
            f"The Prefect server has the projects {names}; run this in the folder of one, or pass --project"
        )
    if (project := project or next(iter(listening), None)) not in listening:
        whose = f"of the project '{project}'" if listening else "on the Prefect server"
        others = f". Those of {names} do, and --project names one" if listening else ""
        raise PasslineError(
            f"No deployment {whose} listens for {event}; run `passline up` or `prefect deploy --all`{others}"
        )
    assert project
    return project, list(listening[project])


def await_outcome(sent: Sent, timeout: float) -> Outcome:
    """How the event's flow run ended. Where several deployments listen, a pass needs all of them to pass."""
    started, reported = time.monotonic(), None
    with server_client() as client:
        runs: list[FlowRun] = []
        while len(runs) < len(sent.deployment_ids) or not all(map(_has_ended, runs)):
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
    return max((outcome_of(run, sent.suite) for run in runs), key=lambda outcome: outcome.exit_code)


def _has_ended(run: FlowRun) -> bool:
    if run.state and run.state.is_crashed():  # `up` may be about to schedule another try
        return datetime.now(UTC) - run.state.timestamp > _WAIT_AFTER_A_CRASH
    return bool(run.state and run.state.is_final())


def outcome_of(run: FlowRun, suite: str | None = None) -> Outcome:
    assert run.state
    name, message = run.state.name or "", run.state.message or ""
    # Anyone can mark a flow run Completed by hand, so this try must have labelled it with the verdict too.
    labelled = run.labels.get(VERDICT_LABEL) if run.labels.get(TRY_LABEL) == run.run_count else None
    if labelled and suite not in (None, judged := run.labels.get(SUITE_LABEL)):
        labelled, message = None, f"Its verdict is on the suite '{judged}', and not on '{suite}'."
    for verdict, state_name in STATE_NAMES.items():
        if name == state_name and labelled == verdict:
            return Outcome(run.id, name, message, verdict, EXIT_CODES[verdict])
    return Outcome(run.id, name, message, None, (InputError if name == REFUSED else PasslineError).exit_code)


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
