"""Prefect's server, work pool, deployments and worker, as children of one command."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import click

from .. import flows  # noqa: F401  (sets Prefect's defaults, which the children inherit)

# isort: split
import httpx
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.exceptions import ObjectAlreadyExists
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.workers.process import ProcessWorker

from ..lib.readers.files import without_credentials
from ..schemas.errors import InputError, PasslineError
from ..store.store import Store
from .triggering import server_client

POOL = "passline"

_PREFECT = [sys.executable, "-m", "prefect", "--no-prompt"]
_SECONDS_TO_START = 300
_SECONDS_TO_STOP = 30


def serve(port: int) -> None:
    store = Store()
    configured = get_current_settings().api.url
    url = configured or f"http://127.0.0.1:{port}/api"
    environment = os.environ | {"PREFECT_API_URL": url}
    # The command keeps Prefect's console quiet for its own sake, but a worker's log is what it is watched for.
    environment.pop("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", None)
    # By default the server keeps leases in memory, and after a restart a night's slot would stay taken.
    environment.setdefault(
        "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE", "prefect.server.concurrency.lease_storage.filesystem"
    )
    if sys.platform != "win32":  # a closed terminal must stop the children too
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        children = {}
        if not configured:
            if _answers(url):
                raise InputError(f"A server is on port {port} already; set PREFECT_API_URL={url}, or pass --port")
            start = ["server", "start", "--host", "127.0.0.1", "--port", str(port)]
            children["server"] = stack.enter_context(_child(start, environment))
            _await_server(url, children["server"])
        _make_pool(url)
        _deploy(environment)
        children["worker"] = stack.enter_context(_child(["worker", "start", "--pool", POOL], environment))
        click.echo(f"Runs use the store {store.location} and its promoted baselines; PASSLINE_STORE names another.")
        click.echo(f"Deployed. In another terminal: export PREFECT_API_URL={without_credentials(url)}")
        while not (ended := [name for name, child in children.items() if child.poll() is not None]):
            time.sleep(0.5)
        raise PasslineError(f"Prefect's {ended[0]} has stopped; see its log above")


def _make_pool(url: str) -> None:
    """A pool that is there already keeps its settings."""
    pool = WorkPoolCreate(name=POOL, type="process", base_job_template=ProcessWorker.get_default_base_job_template())
    with temporary_settings({PREFECT_API_URL: url}), server_client() as client, suppress(ObjectAlreadyExists):
        client.create_work_pool(pool)


def _deploy(environment: dict[str, str]) -> None:
    done = subprocess.run([*_PREFECT, "deploy", "--all"], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise PasslineError(f"`prefect deploy --all` failed:\n{(done.stdout + done.stderr)[-3000:]}")


@contextmanager
def _child(arguments: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    # In a session of its own, so that after Ctrl-C the worker is stopped first and can still reach the server.
    with subprocess.Popen([*_PREFECT, *arguments], env=environment, start_new_session=True) as child:
        try:
            yield child
        finally:
            child.terminate()
            try:
                child.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                child.kill()


def _answers(url: str) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


def _await_server(url: str, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while not _answers(url):
        if server.poll() is not None or time.monotonic() > deadline:
            raise PasslineError("Prefect's server did not start; see its log above")
        time.sleep(0.25)
