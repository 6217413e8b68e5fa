"""A folder's project on a Prefect server: whose it is, its pool, and which events it hears."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import VariableCreate, VariableUpdate, WorkPoolCreate
from prefect.client.schemas.filters import WorkerFilter, WorkerFilterStatus, WorkPoolFilter, WorkPoolFilterName
from prefect.client.schemas.objects import WorkerStatus
from prefect.client.schemas.responses import DeploymentResponse
from prefect.events import EventTrigger, ResourceSpecification
from prefect.events.schemas.automations import AutomationCore
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker

from ..lib.display.progress import log
from ..lib.display.wording import some
from ..lib.suites.project_file import pool_in, read_deployments
from ..schemas.errors import InputError
from ..schemas.projects import DEFAULT_PROJECT, UNADDRESSED, address_of, pool_of, project_of
from ..tasks.publishing.listeners import release_triggers

_RECORD = "passline-project-"
_PAGE = 100


def folder_of(client: SyncPrefectClient, project: str) -> str | None:
    """The folder that `up` last served it from."""
    record = client.read_variable_by_name(_RECORD + project)
    return str(record.value.get("folder")) if record and isinstance(record.value, dict) else None


def deployments_of(client: SyncPrefectClient, project: str) -> list[DeploymentResponse]:
    """Those that run Passline's flows."""
    pool = WorkPoolFilter(name=WorkPoolFilterName(any_=[pool_of(project)]))
    return [each for each in client.read_deployments(work_pool_filter=pool) if "passline" in str(each.entrypoint)]


def check_owner(client: SyncPrefectClient, project: str, written: list[dict[str, Any]], take_over: bool) -> None:
    """Refuse to replace what another folder deployed. `written` are this folder's deployments."""
    pool = pool_of(project)
    if not take_over and (sign := _sign_of_another_folder(client, project, written)):
        raise InputError(
            f"{sign}. Give this folder a project of its own with `passline up --project NAME`, or pass --take-over"
        )
    meant = {(str(each.get("name")), each.get("entrypoint")) for each in written if pool_in(each) == pool}
    for other in _all_deployments(client):
        if (other.name, other.entrypoint) in meant and (theirs := project_of(other.work_pool_name)) != project:
            raise InputError(
                f"The project '{theirs}' has a deployment '{other.name}' too; rename yours in prefect.yaml"
            )


def _sign_of_another_folder(client: SyncPrefectClient, project: str, written: list[dict[str, Any]]) -> str | None:
    if owner := folder_of(client, project):
        return None if owner == str(Path.cwd()) else f"The project '{project}' on this server is served from {owner}"
    if present := deployments_of(client, project):
        # They were deployed by hand, or by a Passline that recorded no folder.
        pool, online = pool_of(project), WorkerFilter(status=WorkerFilterStatus(any_=[WorkerStatus.ONLINE]))
        if strangers := sorted({each.name for each in present} - {str(each.get("name")) for each in written}):
            return f"The pool {pool} has {some(strangers)}, which this prefect.yaml lacks"
        if client.read_workers_for_work_pool(pool, online):
            return f"The pool {pool} has a worker, and nothing says in which folder"
        log.warning("Taking over the deployments of the pool %s, which has no worker and names no folder.", pool)
    return None


def _all_deployments(client: SyncPrefectClient) -> list[DeploymentResponse]:
    found: list[DeploymentResponse] = []
    while page := client.read_deployments(limit=_PAGE, offset=len(found)):
        found += page
    return found


def claim(client: SyncPrefectClient, project: str, suites: list[str], store: str) -> None:
    """Record the folder, and make the pool. One that is there already keeps its settings."""
    name, record = _RECORD + project, {"folder": str(Path.cwd()), "store": store, "suites": suites}
    if client.read_variable_by_name(name):
        client.update_variable(VariableUpdate(name=name, value=record))
    else:
        client.create_variable(VariableCreate(name=name, value=record))
    template = ProcessWorker.get_default_base_job_template()
    with suppress(ObjectAlreadyExists):
        client.create_work_pool(WorkPoolCreate(name=pool_of(project), type="process", base_job_template=template))
    for other in client.read_variables():
        if other.name.startswith(_RECORD) and other.name != name and isinstance(other.value, dict):
            _warn_of(other.name.removeprefix(_RECORD), other.value, record)


def _warn_of(project: str, theirs: dict[str, Any], ours: dict[str, Any]) -> None:
    if theirs.get("folder") == ours["folder"]:
        log.warning(
            "This folder was the project '%s', whose deployments stay. Delete them, and the variable %s, in Prefect.",
            project,
            _RECORD + project,
        )
    elif theirs.get("store") == ours["store"] and (shared := sorted({*ours["suites"]} & {*theirs.get("suites", [])})):
        log.warning(
            "The project '%s' has the suite %s in this store too, so the two share a promoted baseline. "
            "Rename the suite, or set another PASSLINE_STORE.",
            project,
            some(shared),
        )


def remove_strangers(client: SyncPrefectClient, project: str) -> None:
    """After a take-over, the other folder's nights would run this folder's suite."""
    names = {str(each.get("name")) for each in read_deployments(Path.cwd())}
    for deployment in deployments_of(client, project):
        if deployment.name not in names:
            client.delete_resource_owned_automations(f"prefect.deployment.{deployment.id}")
            client.delete_deployment(deployment.id)
            log.warning("Deleted the deployment '%s', which this prefect.yaml lacks.", deployment.name)


def route_events(client: SyncPrefectClient) -> None:
    """An event that names no project goes to the default one. Where there is none, the others hear it.

    The only project then runs it, and several refuse it, which is better than silence.
    """
    triggers = [(project_of(each.work_pool_name), automation) for each, automation in release_triggers(client)]
    has_default = any(project == DEFAULT_PROJECT for project, _ in triggers)
    for project, automation in triggers:
        if not isinstance(trigger := automation.trigger, EventTrigger):
            continue
        own = [] if project == DEFAULT_PROJECT else [address_of(project)]
        wanted = own if own and has_default else [*own, UNADDRESSED]
        match = dict(ResourceSpecification.model_validate(trigger.match).items())
        heard = match.get("prefect.resource.id", [])
        if heard != wanted and heard in (own, [*own, UNADDRESSED]):  # any other is the user's own
            trigger.match = ResourceSpecification({**match, "prefect.resource.id": wanted})
            client.update_automation(automation.id, AutomationCore(**automation.model_dump(exclude={"owner_resource"})))
