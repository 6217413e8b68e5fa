"""The Dockerfile and the Compose file, as far as they can be tried without a Docker engine."""

import json
import re
import tomllib

import httpx
import pytest

from support.compose import ROOT, Stack, compose_config
from support.project import Project
from support.services import require, wait_until

SECRETS = {
    "POSTGRES_PASSWORD": "a p@ss/word:%41",
    "MINIO_PASSWORD": "minio's secret",
    "PREFECT_PASSWORD": "prefect: secret",
    "VIEW_TOKEN": "a-token-for-the-workbench",
}


def test_the_image_is_built_from_every_folder_of_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {*project["tool"]["setuptools"]["package-dir"].values(), project["project"]["readme"]}
    allowed = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert set(allowed) == needed | {"pyproject.toml", "constraints.txt"}


@pytest.mark.parametrize("name", SECRETS)
def test_nothing_starts_with_an_empty_secret(tmp_path, name):
    done = compose_config(tmp_path, SECRETS | {"PROJECT_FOLDER": str(tmp_path), name: ""})
    assert (done.returncode != 0, name in done.stderr) == (True, True)


def test_ports_are_published_on_loopback_only(tmp_path):
    services = Stack(tmp_path, SECRETS | {"PROJECT_FOLDER": str(tmp_path)}).services
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_services_block_a_release_and_show_it_in_the_workbench(tmp_path):
    require("minio")
    team = tmp_path / "team"
    assert Project(tmp_path).command("init", team).returncode == 0
    mounted = files_of(team)

    with Stack(tmp_path, SECRETS | {"PROJECT_FOLDER": str(team)}).up() as stack:
        first = stack.run("worker", "passline", "run", "suite.yaml", "--candidate", "baseline", "--untracked", "--json")
        promoted = stack.run("worker", "passline", "promote", json.loads(first.stdout)["candidate"]["run_id"])
        assert promoted.returncode == 0, promoted.stderr
        wait_until(lambda: "Deployed" in stack.log("worker") or stack.processes["worker"].poll(), "the worker", 300)

        release = ["model.released", "--suite", "suite.yaml", "--candidate", "broken", "--wait", "--timeout", "300"]
        blocked = stack.run("worker", "passline", "trigger", *release)
        assert (blocked.returncode, "Blocked" in blocked.stdout) == (1, True), blocked.stderr + stack.log("worker")

        prefect, login = stack.url("prefect"), ("passline", SECRETS["PREFECT_PASSWORD"])
        assert httpx.post(f"{prefect}/api/flow_runs/count").status_code == 401
        assert httpx.get(f"{prefect}/api/admin/version", auth=login).is_success
        assert httpx.get(f"{prefect}/ui-settings").json()["api_url"] == "/api"
        database = f"postgresql://prefect@127.0.0.1:{stack.ports['5432']}/prefect"
        query = "SELECT count(*) FROM flow_run WHERE state_name = 'Blocked'"
        counted = stack.run(
            "postgres", "env", f"PGPASSWORD={SECRETS['POSTGRES_PASSWORD']}", "psql", database, "-Atc", query
        )
        assert counted.stdout == "1\n", counted.stderr

        token = {"Authorization": f"Bearer {SECRETS['VIEW_TOKEN']}"}
        assert "refund" in httpx.get(stack.url("workbench"), headers=token, follow_redirects=True, timeout=60).text
        assert "refund" not in httpx.get(stack.url("workbench"), follow_redirects=True, timeout=60).text
    assert files_of(team) == mounted, "the folder is mounted read-only"
