"""When a command is a Prefect flow run, and when it is a plain call."""

import subprocess
import sys

import pytest
from passline import flows
from passline.flows._prefect_settings import names_a_server
from prefect import Flow
from prefect.flows import load_flow_from_entrypoint
from prefect.settings import Settings

from support.project import yes_cases
from support.services import free_port

URL = "http://127.0.0.1:9/api"
RUN = "run", "suite.yaml", "--baseline", "baseline", "--candidate", "fixed"


def profiles(active):
    return f'active = "{active}"\n[profiles.team]\nPREFECT_API_URL = "{URL}"\n[profiles.alone]\n'


TEAM = profiles("team")
SERVERS = {
    "environment": ({"PREFECT_API_URL": URL}, {}),
    "environment in lower case": ({"prefect_api_url": URL}, {}),
    "environment as JSON": ({"PREFECT_API": f'{{"url": "{URL}"}}'}, {}),
    ".env": ({"HOST": "127.0.0.1"}, {".env": "# ours\nexport PREFECT_API_URL='http://${HOST}:9/api'\n"}),
    "prefect.toml": ({}, {"prefect.toml": f'api.url = "{URL}"'}),
    "pyproject.toml": ({}, {"pyproject.toml": f'[tool.prefect.api]\nurl = "{URL}"'}),
    "active profile": ({}, {"home/.prefect/profiles.toml": TEAM}),
    "chosen profile": ({"PREFECT_PROFILE": "team"}, {"home/.prefect/profiles.toml": profiles("alone")}),
    "Prefect's own profile": ({"PREFECT_PROFILE": "local"}, {}),
    "PREFECT_HOME": ({"PREFECT_HOME": "other"}, {"other/profiles.toml": TEAM}),
    "profiles named by the environment": ({"PREFECT_PROFILES_PATH": "p.toml"}, {"p.toml": TEAM}),
    "profiles named by .env": ({}, {".env": "PREFECT_PROFILES_PATH=p.toml", "p.toml": TEAM}),
    "profiles named by prefect.toml": ({}, {"prefect.toml": 'profiles_path = "p.toml"', "p.toml": TEAM}),
    "profiles named by pyproject.toml": (
        {},
        {"pyproject.toml": 'tool.prefect.profiles_path = "p.toml"', "p.toml": TEAM},
    ),
}
NO_SERVERS = {
    "nothing": ({}, {}),
    "files about other things": ({}, {".env": "A=1", "prefect.toml": "api.key = 'k'", "pyproject.toml": "[project]"}),
    "a virtual environment called .env": ({}, {".env/pyvenv.cfg": ""}),
    "inactive profile": ({}, {"home/.prefect/profiles.toml": profiles("alone")}),
    "another profile chosen": ({"PREFECT_PROFILE": "alone"}, {"home/.prefect/profiles.toml": TEAM}),
    "another PREFECT_HOME": ({"PREFECT_HOME": "other"}, {"home/.prefect/profiles.toml": TEAM}),
    "emptied by the environment": ({"PREFECT_API_URL": ""}, {"prefect.toml": f'api.url = "{URL}"'}),
}


@pytest.mark.parametrize("place", SERVERS | NO_SERVERS)
def test_a_server_is_found_exactly_where_prefect_finds_one(place, project, monkeypatch):
    variables, files = (SERVERS | NO_SERVERS)[place]
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("PREFECT_HOME")
    monkeypatch.setenv("HOME", str(project.folder / "home"))
    # Prefect looks up the home folder as it is imported, and caches a file by its relative path and time.
    monkeypatch.setattr("prefect.settings.sources.DEFAULT_PREFECT_HOME", project.folder / "home/.prefect")
    monkeypatch.setattr("prefect.settings.sources._file_cache", {})
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    for name, text in files.items():
        project.write(name, text)
    assert (names_a_server(), bool(Settings().api.url)) == (place in SERVERS, place in SERVERS)


def test_a_profiles_server_is_used_unless_the_run_is_untracked(refund):
    url = f"http://127.0.0.1:{free_port()}/api"
    home = str(refund.write("prefect/profiles.toml", TEAM.replace(URL, url)).parent)
    done = refund.cli(*RUN, PREFECT_HOME=home)
    assert (done.returncode, f"{url} does not answer" in done.stderr) == (4, True), done.stderr
    assert refund.command(*RUN, "--untracked", PREFECT_HOME=home).returncode == 0
    assert refund.command(*RUN, PREFECT_HOME=home, PASSLINE_UNTRACKED="1").returncode == 0


@pytest.mark.parametrize(("text", "cause"), [("[api", "prefect.toml"), ("api = 1", "a table")])
def test_settings_that_cannot_be_read_are_not_taken_for_no_server(refund, text, cause):
    refund.write("prefect.toml", text)
    done = refund.command(*RUN)
    assert (done.returncode, cause in done.stderr, "--untracked" in done.stderr) == (2, True, True)


def test_a_local_dask_cluster_needs_no_prefect_either(project, endpoint):
    project.define(yes_cases(6), {"app": {"type": "http", "url": endpoint.url}})
    endpoint.reply = lambda _: "yes"
    done = project.cli("run", "suite.yaml", "--candidate", "app", "--dask", "local", PYTHONPROFILEIMPORTTIME="1")
    assert (done.returncode, len(endpoint.requests), "among 2 Dask workers" in done.stderr) == (0, 6, True)
    assert {"distributed", "prefect"} & set(done.stderr.split()) == {"distributed"}


def in_a_new_python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def test_no_flows_plain_function_needs_prefect():
    script = "import sys; from passline import flows; [*map(flows.plain_function, flows._FLOWS)]"
    assert in_a_new_python(f"{script}; print('prefect' in sys.modules)") == "False\n"


def test_importing_a_flows_module_first_leaves_the_flow_its_name():
    script = "import passline.flows.evaluate, passline.flows.retention; from passline.flows import evaluate, retention"
    assert (
        in_a_new_python(f"{script}; print(evaluate.name, retention.name)") == "passline-evaluate passline-retention\n"
    )


@pytest.mark.parametrize("name", [name for name in flows.__all__ if name.islower()])
def test_a_flow_is_at_its_entry_point_and_runs_the_plain_function(name):
    flow = getattr(flows, name)
    assert isinstance(flow, Flow)
    assert load_flow_from_entrypoint(f"{flow.fn.__module__}:{name}") is flow
    assert flow.fn.__wrapped__ is flows.plain_function(name)
