"""Putting the working folder's prefect.yaml on the server."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import click
import yaml

from ..lib.display.progress import log
from ..lib.suites.loading import suite_name_in
from ..lib.suites.project_file import PREFECT_FILE, projects_in, read_deployments
from ..schemas.errors import InputError, PasslineError
from ..schemas.projects import DEFAULT_PROJECT
from ..store.store import Store
from ..tasks.secret_blocks import load_secrets
from .deployments import with_project
from .missed_nights import watch_nights
from .projects import check_owner, claim, deployments_of, remove_strangers, route_events
from .triggering import server_client

PREFECT = [sys.executable, "-m", "prefect", "--no-prompt"]


def deploy(asked: str | None, take_over: bool, environment: dict[str, str]) -> str:
    """Gives the project. `environment` is for Prefect's command."""
    folder = Path.cwd()
    own = next(iter(projects_in(folder)), DEFAULT_PROJECT)
    project, written, renamed = asked or own, read_deployments(folder), None
    if not written:
        raise InputError(f"{folder / PREFECT_FILE} lists no deployments; `passline init DIR` writes one that does")
    if project != own:
        renamed = with_project((folder / PREFECT_FILE).read_text("utf-8-sig"), own, project)
        written = yaml.safe_load(renamed)["deployments"]
    with server_client() as client:
        check_owner(client, project, written, take_over)
        store = _store()
        if renamed:
            # `trigger` goes by this file, in every checkout.
            (folder / PREFECT_FILE).write_text(renamed, "utf-8")
            click.echo(f"Renamed the project in {PREFECT_FILE} from '{own}' to '{project}'. Commit that file.")
        claim(client, project, _suite_names(written), store)
        if take_over:
            remove_strangers(client, project)
        done = subprocess.run([*PREFECT, "deploy", "--all"], env=environment, capture_output=True, text=True)
        # Of a file that it cannot read, Prefect deploys nothing and exits 0.
        if done.returncode or not (deployed := deployments_of(client, project)):
            raise PasslineError(f"`prefect deploy --all` failed:\n{(done.stdout + done.stderr)[-3000:]}")
        route_events(client)
        watch_nights(client, project, deployed)
    click.echo(f"The project is '{project}'.")
    click.echo(f"Runs use the store {store} and its promoted baselines; PASSLINE_STORE names another.")
    return project


def _store() -> str:
    try:
        load_secrets()
    except InputError as error:
        # The block can only be made while the server runs, and the store's key may be in it.
        log.warning("%s. Runs are refused until it is there.", error)
        return os.environ.get("PASSLINE_STORE") or str(Path(".passline").resolve())
    return Store().location


def _suite_names(deployments: list[dict[str, Any]]) -> list[str]:
    given = [parameters for each in deployments if isinstance(parameters := each.get("parameters"), dict)]
    return sorted({name for each in given if "suite" in each and (name := suite_name_in(str(each["suite"])))})
