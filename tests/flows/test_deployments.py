"""A real Prefect server, worker and bucket."""

import json
import shutil
from contextlib import chdir
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest
import yaml
from passline.cli.deployments import with_project
from passline.cli.main import _run
from passline.cli.triggering import outcome_of
from passline.flows import InputError, RunStopped, evaluate
from passline.lib.suites.project_file import projects_in
from passline.store.promotions import promote
from passline.store.store import Store
from prefect.client.orchestration import get_client
from prefect.flow_engine import run_flow
from prefect.states import Completed, Running, Scheduled

from support.project import yes_cases
from support.services import BIN, running, wait_until

PREFECT_FILE = Path(__file__).parents[2] / "prefect.yaml"


def test_the_default_project_runs_a_release_and_refuses_a_bad_event(refund, minio_bucket, prefect_url, api, capsys):
    refund.store = f"{minio_bucket}/evals"
    baseline = refund.evaluate("baseline").candidate.run_id
    promote(Store(refund.store), baseline)
    shutil.copy(PREFECT_FILE, refund.folder)
    log = refund.folder / "up.log"
    environment = {"PREFECT_API_URL": prefect_url, "PASSLINE_STORE": refund.store, "PREFECT_WORKER_QUERY_SECONDS": "1"}

    def ended(deployment, count):
        runs = api("flow_runs/filter", {"deployments": {"name": {"any_": [deployment]}}})
        runs = [run for run in runs if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")]
        return len(runs) >= count and {run["state_name"]: run for run in runs}

    with running([BIN / "passline", "up"], log, cwd=refund.folder, **environment) as up:
        wait_until(lambda: "Deployed" in log.read_text() or up.poll() is not None, "the deployments", 600)
        assert up.poll() is None, log.read_text()
        (nightly,) = api("deployments/filter", {"deployments": {"name": {"any_": ["nightly"]}}})
        assert nightly["schedules"][0]["schedule"]["cron"] == "0 2 * * *"
        assert nightly["global_concurrency_limit"]["limit"] == 1
        event = {"id": str(uuid4()), "occurred": datetime.now(UTC).isoformat(), "event": "prompt.released"}
        api("events", [event | {"resource": {"prefect.resource.id": "ci"}, "payload": {"suite": 5}}])
        release = ["model.released", "--suite", "suite.yaml", "--candidate", "broken", "--version", "model=m-2"]
        with chdir(refund.folder):
            code = _run(["trigger", *release, "--wait", "--timeout", "600", "--json"])
        releases = wait_until(lambda: ended("release", 2), "the releases", 600)

    assert (code, json.loads(capsys.readouterr().out)["verdict"]) == (1, "fail"), log.read_text()
    assert set(releases) == {"Blocked", "Refused"}
    assert "candidate: is missing" in releases["Refused"]["state"]["message"]
    assert "Gate regressions" in releases["Blocked"]["state"]["message"]
    assert refund.sql(f"""
        SELECT system, model, verdict FROM comparisons JOIN runs ON run_id = candidate_run_id
        WHERE baseline_run_id = '{baseline}' ORDER BY system
    """) == [("broken", "m-2", "fail")]

    blocked = {"flow_run_id": {"any_": [releases["Blocked"]["id"]]}}
    (artifact,) = api("artifacts/filter", {"artifacts": blocked})
    assert (artifact["key"], "changed-policy" in artifact["data"]) == ("passline-refund", True)
    assert any("has started" in line["message"] for line in api("logs/filter", {"logs": blocked}))

    def notified():
        events = api("events/filter", {"filter": {"event": {"name": ["passline.verdict.fail"]}}})["events"]
        return [each["payload"] for each in events if each["payload"]["flow_run_id"] == releases["Blocked"]["id"]]

    assert wait_until(notified, "the event")[0]["gates"] == ["regressions"]


def test_a_retried_flow_run_resumes_and_its_state_tells_a_stop_from_a_verdict(project, endpoint, api):
    price = {"input_per_million": 1e6, "output_per_million": 0}
    system = {"type": "http", "url": endpoint.url, "concurrency": 1, "price": price, "output_path": "$.text"}
    system["usage"] = {"input_tokens": "$.used", "output_tokens": "$.used"}
    endpoint.reply = lambda request: {"text": "yes", "used": 1}
    project.define(
        yes_cases(8), {"app": system | {"max_cost": 3}}, gates={"latency_p95_ms": {"max_ratio": 2}}, checks=[]
    )
    parameters = {"suite": str(project.suite), "candidate": "app", "store": project.store}
    with get_client(sync_client=True) as client:
        flow_run = client.create_flow_run(evaluate, parameters=parameters)
        with pytest.raises(RunStopped):
            run_flow(evaluate, client.read_flow_run(flow_run.id), parameters)
        assert client.read_flow_run(flow_run.id).state_name == "Failed"
        assert 0 < len(endpoint.requests) < 8

        project.define(systems={"app": system})
        client.set_flow_run_state(flow_run.id, Scheduled(), force=True)
        comparison = run_flow(evaluate, client.read_flow_run(flow_run.id), parameters)
        state = client.read_flow_run(flow_run.id).state
        assert [outcome_of(client.read_flow_run(flow_run.id), suite).exit_code for suite in ("test", "other")] == [3, 4]

        # A state that was set by hand is no verdict, whatever it says; nor is that of an earlier try.
        for by_hand in [Completed(message="PASS test: app")], [Running(), state.fresh_copy()]:
            for each in by_hand:
                client.set_flow_run_state(flow_run.id, each, force=True)
            assert outcome_of(client.read_flow_run(flow_run.id))[-2:] == (None, 4)
    assert (comparison.verdict, state.name, state.is_failed()) == ("inconclusive", "Inconclusive", True)
    assert "Gate evidence" in state.message
    assert (len(endpoint.requests), project.sql("SELECT count(*) FROM runs")) == (8, [(1,)])
    with pytest.raises(InputError, match="no system 'other'"):
        evaluate(project.suite, "other", store=project.store)


@pytest.mark.parametrize(
    ("candidate", "message"), [("brokn", "did you mean 'broken'?"), ("broken", "Set PREFECT_API_URL")]
)
def test_trigger_sends_nothing_that_cannot_work(candidate, message, capsys):
    assert _run(["trigger", "model.released", "--suite", "example:refund", "--candidate", candidate]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("example", ["refund", "support"])
def test_init_writes_our_deployments_for_the_users_suite(tmp_path, example):
    folder = tmp_path / "Team One"
    assert _run(["init", str(folder), "--example", example]) == 0
    written = (folder / "prefect.yaml").read_text()
    assert projects_in(folder) == ["team-one"]
    assert all(each["name"].endswith("-team-one") for each in yaml.safe_load(written)["deployments"])
    ours, theirs, suite = map(
        yaml.safe_load,
        (PREFECT_FILE.read_text(), with_project(written, "team-one", "default"), (folder / "suite.yaml").read_text()),
    )
    parameters = theirs["deployments"][0]["parameters"]
    assert (parameters["suite"], parameters["baseline"]) == ("suite.yaml", "promoted")
    assert parameters["candidate"] in suite["systems"]
    nightly = ours["deployments"][0] | {"name": f"nightly-{suite['name']}", "parameters": parameters}
    assert (theirs["pull"], theirs["deployments"][:2]) == (ours["pull"], [nightly, ours["deployments"][1]])


def test_init_keeps_a_prefect_file_that_is_there(project):
    own = project.write("prefect.yaml", "name: mine")
    assert (_run(["init", str(project.folder)]), own.read_text()) == (0, "name: mine")


def test_up_refuses_a_night_whose_candidate_the_suite_lacks(project):
    project.command("init", ".")
    project.write("suite.yaml", project.suite.read_text().replace("fixed:", "mended:"))
    done = project.command("up")
    assert done.returncode == 2
    assert "the candidate of 'nightly-refund-" in done.stderr and "no system 'fixed'" in done.stderr
