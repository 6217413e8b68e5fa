"""The bundled example, through the command and on a real Prefect server."""

import json
from functools import partial
from pathlib import Path

import pytest
import yaml
from passline.cli.main import _run
from passline.flows import check_canary
from passline.schemas.errors import InputError
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, temporary_settings

from support.services import prefect_post, wait_until


def test_the_example_looks_better_and_is_rolled_back(project, capsys):
    done = project.command("canary", "example:canary", "--json")
    look = json.loads(done.stdout)
    figure = look["figures"]["completion_rate"]
    assert (done.returncode, look["decision"], look["rollback_to"]) == (1, "rollback", "demo-1")
    assert figure["adjusted_canary"] < figure["control"] < figure["canary"]

    assert project.sql("SELECT (SELECT count(*) FROM traffic), count(*) FROM canary_plans") == [(0, 0)]

    project.store += "/examples/canary"
    report = project.folder / "traffic.md"
    assert _run(["traffic", "report", "--since", "2026-01-05", "--out", str(report), "--store", project.store]) == 0
    assert "76.4% of 900" in capsys.readouterr().out
    assert "76.4% of 900" in report.read_text()
    assert _run(["traffic", "report", "--since", "2026-01-05T10:00", "--store", project.store]) == 2
    assert "no time zone" in capsys.readouterr().err


def test_a_delivery_that_cannot_be_read_gives_no_decision(trial):
    events = trial.project.write("events.jsonl", [{"id": "1", "timestamp": "yesterday", "app_version": "new"}])
    with pytest.raises(InputError, match="rejected 1 row"):
        check_canary.fn(trial.plan(), events=events, store=trial.project.store)


def test_a_rollback_fails_its_flow_run_and_is_announced_once_with_its_version(minio_bucket, prefect_url):
    post = partial(prefect_post, prefect_url)

    def events(name, resource):
        return post("events/filter", {"filter": {"event": {"name": [name]}, **resource}})["events"]

    with temporary_settings({PREFECT_API_URL: prefect_url}):
        assert check_canary("example:canary", store=minio_bucket).decision == "rollback"
        state = check_canary("example:canary", store=minio_bucket, return_state=True)
        APILogWorker.drain_all()  # else it is still calling the server when that has stopped
    assert (state.name, state.is_failed()) == ("Rollback", True)
    assert "go back from demo-2 to demo-1" in state.message
    wait_until(lambda: len(events("prefect.flow-run.Rollback", {})) == 2, "both flow runs' events")
    (event,) = events("passline.canary.rollback", {"resource": {"id": ["passline.canary.example"]}})
    assert (event["payload"]["rollback_to"], event["payload"]["gates"]) == ("demo-1", ["completion_rate"])


@pytest.mark.parametrize("name", ["prefect.yaml", "cli/prefect-template.yaml"])
def test_the_shipped_deployments_fit_their_flows_and_remove_no_runs(name):
    written = yaml.safe_load((Path(__file__).parents[2] / name).read_text())
    canary, retention = written["deployments"][2:4]
    assert canary["entrypoint"] == f"{check_canary.fn.__module__}:check_canary"
    assert check_canary.validate_parameters(canary["parameters"]).items() >= canary["parameters"].items()
    assert (len(retention["schedules"]), retention.get("parameters")) == (1, None)
