"""A step as a Prefect task, and what it leaves on its flow run."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from prefect import Task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.events import Event, RelatedResource, Resource
from prefect.events.related import related_resources_from_run_context
from prefect.logging.handlers import APILogHandler
from prefect.utilities.asyncutils import run_coro_as_sync

from ..lib.display.progress import log
from ..lib.suites.project_file import project_around
from ..schemas.errors import InputError, StoreUnavailable
from ..schemas.projects import DEFAULT_PROJECT, project_of, suffix_of

_RETRY_DELAYS_S = [1.0, 5.0, 15.0]

# Within a flow run, Passline's own log lines go to Prefect too.
_to_prefect = APILogHandler()
_to_prefect.addFilter(lambda _: FlowRunContext.get() is not None)
log.addHandler(_to_prefect)
log.setLevel(log.level or logging.INFO)


class _Step(Task[..., Any]):
    """A Dask worker that unpickles one imports this module, and so sends its log lines too."""


@cache
def as_task(function: Callable[..., Any]) -> Any:
    # The store is the only cache: Prefect's would serve a stale result for a file that changed.
    return _Step(
        function,
        name=function.__name__.replace("_", "-"),
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(_RETRY_DELAYS_S),
        retry_delay_seconds=_RETRY_DELAYS_S,
        retry_condition_fn=_may_pass,
    )


def _may_pass(task: object, task_run: object, state: State[Any]) -> bool:
    return isinstance(state.result(raise_on_failure=False), StoreUnavailable)


def current_project() -> str:
    """That of the flow run's pool, or for a run that was started by hand, of the working folder."""
    context = FlowRunContext.get()
    if pool := context and context.flow_run and context.flow_run.work_pool_name:
        return project_of(pool)
    with suppress(InputError, OSError):
        return project_around(Path.cwd()) or DEFAULT_PROJECT
    return DEFAULT_PROJECT


def deliver(name: str, kind: str, subject: str, payload: dict[str, Any], id: UUID | None = None) -> None:
    """Not emit_event, which returns before the server has the event, and only logs a failure."""
    project = current_project()
    labels = {"prefect.resource.id": f"passline.{kind}.{subject}", "prefect.resource.name": subject}
    event = Event(
        id=id or uuid4(),
        event=name,
        resource=Resource(labels | {"passline.project": project}),
        related=run_coro_as_sync(_related()) or [],
        payload=payload | {"project": project},
    )
    with get_client(sync_client=True) as client:
        client.request("POST", "/events", json=[event.model_dump(mode="json")])


async def _related() -> list[RelatedResource]:
    """The flow run, its deployment, its tags and so on, which an automation can match."""
    async with get_client() as client:
        return await related_resources_from_run_context(client)


def attach_report(subject: str, markdown: str, description: str) -> None:
    # An artifact's key takes only lower-case letters, digits and dashes.
    key = "passline-" + re.sub(r"[^a-z0-9]", "-", subject.lower()) + suffix_of(current_project())
    create_markdown_artifact(markdown, key=key, description=description)
