"""The deployments on a Prefect server that answer a release event."""

from collections.abc import Iterator
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowFilterName
from prefect.client.schemas.responses import DeploymentResponse
from prefect.events.schemas.automations import Automation

from ...schemas.projects import project_of
from ...schemas.releases import RELEASE_FLOW


def release_triggers(client: SyncPrefectClient) -> Iterator[tuple[DeploymentResponse, Automation]]:
    for deployment in client.read_deployments(flow_filter=FlowFilter(name=FlowFilterName(any_=[RELEASE_FLOW]))):
        for automation in client.read_resource_related_automations(f"prefect.deployment.{deployment.id}"):
            if automation.enabled:
                yield deployment, automation


def release_listeners(client: SyncPrefectClient, event: str) -> dict[str, set[UUID]]:
    """The deployments' ids, by project."""
    listening: dict[str, set[UUID]] = {}
    for deployment, automation in release_triggers(client):
        if event in getattr(automation.trigger, "expect", ()):
            listening.setdefault(project_of(deployment.work_pool_name), set()).add(deployment.id)
    return listening
