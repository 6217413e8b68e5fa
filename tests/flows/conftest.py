from functools import partial

import pytest

from support.endpoint import Endpoint
from support.services import prefect_post


@pytest.fixture
def api(prefect_url):
    """Point this process at the server, and give a function that posts to it. No project outlives the test."""
    from prefect.client.orchestration import get_client
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: prefect_url}):
        yield partial(prefect_post, prefect_url)
        APILogWorker.drain_all()
        with get_client(sync_client=True) as client:
            for deployment in client.read_deployments():
                client.delete_resource_owned_automations(f"prefect.deployment.{deployment.id}")
                client.delete_deployment(deployment.id)
            for variable in client.read_variables():
                client.delete_variable_by_name(variable.name)


@pytest.fixture
def chat():
    """A webhook. `chat.texts()` are the messages that it got."""
    with Endpoint() as hook:
        hook.texts = lambda path="": [each.body["text"] for each in hook.requests if each.path.startswith(path)]
        yield hook
