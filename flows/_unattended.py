"""A deployment's flow run, which nobody watches: whose it is, how long it may take, and what follows a failure."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import FlowRun, State
from prefect.states import AwaitingRetry
from prefect.utilities.timeout import timeout
from prefect.utilities.urls import url_for

from ..lib.display.progress import log
from ..lib.display.wording import count
from ..lib.notifications.audiences import audience_of
from ..lib.notifications.messages import error_message
from ..lib.suites.project_file import projects_in
from ..lib.suites.worker_settings import worker_settings
from ..schemas.errors import InputError, Misaddressed
from ..schemas.projects import DEFAULT_PROJECT, project_of
from ..tasks.notifying import notify_error
from ..tasks.publishing.listeners import release_listeners

R = TypeVar("R")


def within_limits(flow_run: FlowRun, call: Callable[[], R]) -> R:
    project = project_of(flow_run.work_pool_name)
    if "payload" in flow_run.parameters:
        _check_addressee(project, flow_run.parameters)
    if flow_run.work_pool_name and (here := projects_in(Path.cwd())) and project not in here:
        raise InputError(
            f"This run is for the project '{project}', and the worker's folder {Path.cwd()} holds '{here[0]}'; "
            f"start the workers of the pool {flow_run.work_pool_name} in their own project's folder"
        )
    with timeout(worker_settings().time_limit_s):
        return call()


def _check_addressee(project: str, parameters: Mapping[str, Any]) -> None:
    event, asked = parameters["event"], _payload(parameters).get("project")
    if asked not in (None, project):
        raise Misaddressed(f"This event is for the project {asked!r:.60}, and this deployment is in '{project}'")
    if asked is None and project != DEFAULT_PROJECT:
        with get_client(sync_client=True) as client:
            listening = release_listeners(client, event)
        if listening.keys() - {project}:
            raise Misaddressed(
                f"This event names no project, and the server has {', '.join(sorted(listening))}; "
                "give its payload a 'project', and its resource the id passline.project.NAME"
            )


def _payload(parameters: Mapping[str, Any]) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        if isinstance(payload := json.loads(parameters.get("payload", "")), dict):
            return payload
    return {}


def next_try(flow_run: FlowRun, message: str) -> State[Any] | None:
    """The state in which the server keeps the run for any of the pool's workers. None after the last try."""
    delays = worker_settings().retry_delays_s
    if flow_run.run_count > len(delays):
        return None
    delay = delays[flow_run.run_count - 1]
    log.warning("%s\nTrying again in %g s.", message, delay)
    return AwaitingRetry(scheduled_time=datetime.now(UTC) + timedelta(seconds=delay), message=message)


def give_up(flow_run: FlowRun, cause: str) -> None:
    parameters = flow_run.parameters
    if audience := audience_of(parameters):
        system = str((parameters | _payload(parameters)).get("candidate", ""))
        tries = count(flow_run.run_count, "try", "tries")
        details = [
            *([f"The candidate was {system}."] if system else []),
            f"The flow run {flow_run.name} of the project {project_of(flow_run.work_pool_name)} ended after {tries}.",
        ]
        message = error_message(audience, cause, details)
        notify_error(
            parameters.get("store"), audience, system, message._replace(link=message.link or url_for(flow_run))
        )
