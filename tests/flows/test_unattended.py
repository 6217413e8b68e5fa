"""A deployment's flow run, taken through Prefect's engine in this process as a worker's process would take it."""

import json
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import pytest
from aiohttp import web
from passline.cli.crashes import _has_fallen_silent, take_up_crashes
from passline.cli.missed_nights import watch_nights
from passline.cli.projects import check_owner, claim, remove_strangers, route_events
from passline.flows import InputError, check_canary, evaluate, ingest_traffic, release
from passline.lib.suites.project_file import read_deployments
from passline.schemas.errors import StoreError, StoreUnavailable
from passline.schemas.projects import check_project, project_after
from passline.store.folder import Folder
from prefect.blocks.notifications import CustomWebhookNotificationBlock
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.events.actions import RunDeployment
from prefect.events.schemas.automations import AutomationCore, EventTrigger
from prefect.exceptions import ObjectAlreadyExists
from prefect.flow_engine import run_flow
from prefect.states import Cancelled, Crashed, Late, Pending, Running

from support.project import EXAMPLES, Project, yes_cases
from support.services import wait_until


class Worker(Project):
    def __init__(self, folder, client):
        super().__init__(folder)
        self.client = client

    def deploy(self, flow, pool="passline", name=None, **parameters):
        with suppress(ObjectAlreadyExists):
            self.client.create_work_pool(WorkPoolCreate(name=pool, type="process"))
        entrypoint = f"{flow.fn.__module__}:{flow.fn.__name__}"
        return self.client.create_deployment(
            self.client.create_flow(flow),
            name or uuid4().hex,
            work_pool_name=pool,
            entrypoint=entrypoint,
            parameters=parameters,
        )

    def listen(self, pool, **match):
        deployment = self.deploy(release, pool)
        automation = AutomationCore(
            name=pool,
            trigger=EventTrigger(expect={"model.released"}, match=match),
            actions=[RunDeployment(deployment_id=deployment)],
            owner_resource=f"prefect.deployment.{deployment}",
        )
        return self.client.create_automation(automation)

    def run(self, flow, pool="passline", **parameters):
        """Gives the flow run after its first try."""
        self.flow = flow
        return self.again(self.client.create_flow_run_from_deployment(self.deploy(flow, pool, **parameters)))

    def again(self, flow_run):
        self.client.set_flow_run_state(flow_run.id, Pending())
        flow_run = self.client.read_flow_run(flow_run.id)
        run_flow(self.flow, flow_run, flow_run.parameters, return_type="state")
        return self.client.read_flow_run(flow_run.id)

    def night(self, candidate="app"):
        return self.run(evaluate, suite="suite.yaml", candidate=candidate)


@pytest.fixture
def worker(tmp_path, api, endpoint, chat, monkeypatch):
    with get_client(sync_client=True) as client:
        worker = Worker(tmp_path / "root", client)
        app = {"type": "http", "url": endpoint.url, "attempts": 1, "concurrency": 1}
        notify = [{"url": chat.url, "when": ["fail", "error", "recovered"]}]
        worker.define(yes_cases(4), {"app": app}, notify=notify)
        monkeypatch.chdir(worker.folder)
        monkeypatch.setenv("PASSLINE_STORE", worker.store)
        monkeypatch.setenv("PASSLINE_RETRY_DELAYS_S", "0")
        yield worker


def test_a_run_without_a_verdict_is_tried_again_and_only_its_last_try_is_told_of(worker, endpoint, chat):
    endpoint.reply = lambda request: web.Response(status=401, text="a private reply")
    first = worker.night()
    assert (first.state_name, chat.texts()) == ("AwaitingRetry", [])
    last = worker.again(first)
    assert (last.state_name, last.run_count) == ("Failed", 2)
    (text,) = chat.texts()
    assert text.startswith("ERROR test: no verdict, because a system could not be reached")
    assert ("after 2 tries" in text, "private" in text, str(last.id) in text) == (True, False, True)

    endpoint.reply = lambda request: "yes"
    assert worker.night().state_name == "Completed"
    assert "Recovered: before it, app had no verdict." in chat.texts()[1]


def test_neither_a_verdict_nor_bad_input_is_tried_again(worker, endpoint, chat, monkeypatch):
    endpoint.reply = lambda request: "no"
    assert [worker.night(candidate).state_name for candidate in ("app", "other")] == ["Blocked", "Refused"]
    worker.define(gate="misspelled")
    assert worker.night().state_name == "Refused"
    monkeypatch.setenv("APP_KEY", "secret-block://absent")
    assert "APP_KEY names the Secret block 'absent'" in worker.night().state.message
    assert [text.split()[0] for text in chat.texts()] == ["FAIL", "ERROR", "ERROR", "ERROR"]


def test_a_try_ends_at_the_time_limit(worker, monkeypatch):
    monkeypatch.setenv("PASSLINE_TIME_LIMIT_S", "1")
    monkeypatch.setattr(Folder, "keys", lambda *_: time.sleep(60))
    state = worker.night().state
    assert (state.name, state.message.startswith("TimeoutError")) == ("AwaitingRetry", True)


def test_a_crash_is_tried_again_but_not_for_ever(worker, chat, monkeypatch):
    monkeypatch.setattr("passline.cli.crashes._SETTLED_AFTER", timedelta(0))
    deployment = worker.deploy(evaluate, suite="suite.yaml", candidate="app")
    flow_run, names = worker.client.create_flow_run_from_deployment(deployment), []
    for _ in range(2):
        for state in (Pending(), Crashed()):
            worker.client.set_flow_run_state(flow_run.id, state)
        for project in ("other", "default", "default"):
            take_up_crashes(worker.client, project, datetime.now(UTC))
            names.append(worker.client.read_flow_run(flow_run.id).state_name)
    assert names == ["Crashed", "AwaitingRetry", "AwaitingRetry", "Crashed", "Crashed", "Crashed"]
    assert ["its process was stopped" in text for text in chat.texts()] == [True]


def test_a_run_whose_heartbeats_stopped_has_crashed_unless_the_server_was_away(worker, api):
    client, now, deployment = worker.client, datetime.now(UTC), worker.deploy(evaluate, suite="s", candidate="app")
    runs, long_ago = [], now - timedelta(hours=1)
    for beats in ([long_ago], [long_ago, now], []):
        runs.append(id := client.create_flow_run_from_deployment(deployment, state=Running()).id)
        beat = {"event": "prefect.flow-run.heartbeat", "resource": {"prefect.resource.id": f"prefect.flow-run.{id}"}}
        api("events", [beat | {"id": str(uuid4()), "occurred": at.isoformat()} for at in beats])
    ours = {"event": {"name": [beat["event"]]}, "resource": {"id": [f"prefect.flow-run.{id}" for id in runs]}}
    wait_until(lambda: api("events/filter", {"filter": ours})["total"] == 3, "the heartbeats")
    judged = [[_has_fallen_silent(client, client.read_flow_run(id), since) for id in runs] for since in (now, long_ago)]
    assert judged == [[False, False, False], [True, False, False]]


@pytest.mark.parametrize(("fault", "state"), [(StoreUnavailable, "Completed"), (StoreError, "AwaitingRetry")])
def test_a_step_outlasts_a_passing_fault_of_the_store_and_no_other(worker, monkeypatch, fault, state):
    create, faults = Folder.create, [fault("down")]

    def flaky(self, key, content):
        if key.startswith("grades/") and faults:
            raise faults.pop()
        return create(self, key, content)

    monkeypatch.setattr(Folder, "create", flaky)
    assert (worker.night().state_name, faults) == (state, [])


def test_a_deployment_reads_only_under_the_root_or_where_its_own_file_says(worker, tmp_path):
    outside = Project(tmp_path / "outside")
    outside.define(yes_cases(1))
    events = outside.write("events.jsonl", [{"id": "1", "timestamp": "2026-01-05T01:00:00Z", "app_version": "a"}])
    plan = worker.write("plan.yaml", (EXAMPLES / "canary/plan.yaml").read_text())
    (worker.folder / "logs").mkdir()
    (worker.folder / "logs/linked.jsonl").symlink_to(events)
    refused = [
        worker.run(evaluate, suite=str(outside.suite), candidate="app"),
        worker.run(check_canary, plan=str(EXAMPLES.parent / "prefect.yaml")),
        worker.run(check_canary, plan=str(plan), events="logs"),
        worker.run(check_canary, plan=str(plan), policy=str(outside.suite)),
        worker.run(ingest_traffic, source=["../outside/events.jsonl"]),
    ]
    assert [(run.state_name, "leads outside" in run.state.message) for run in refused] == [("Refused", True)] * 5
    worker.write("prefect.yaml", json.dumps({"deployments": [{"parameters": {"source": str(events)}}]}))
    assert worker.run(ingest_traffic, source=str(events)).state_name == "Completed"
    assert ingest_traffic.fn("logs").files == 1


def test_a_worker_runs_only_what_was_meant_for_it(worker, endpoint, chat):
    def announce(pool, **payload):
        payload = json.dumps({"suite": "suite.yaml", "candidate": "app"} | payload)
        return worker.run(release, pool, event="model.released", event_id="1", payload=payload).state

    worker.listen("passline-ours")
    assert announce("passline-ours").name == "Completed"
    worker.listen("passline-theirs")
    assert "names no project, and the server has ours, theirs" in announce("passline-ours").message
    assert "for the project 'theirs'" in announce("passline", project="theirs").message
    assert chat.texts() == []
    assert "for the suite 'billing'" in announce("passline-ours", project="ours", suite_name="billing").message
    worker.write("prefect.yaml", "deployments: [{entrypoint: passline.flows, work_pool: {name: passline-ours}}]")
    assert "holds 'ours'" in worker.run(evaluate, "passline-theirs", suite="suite.yaml", candidate="app").state.message
    assert len(endpoint.requests) == 4


def test_an_event_without_a_project_is_heard_by_the_default_one_if_there_is_one(worker):
    def heard(automation):
        route_events(worker.client)
        return worker.client.read_automation(automation).trigger.match["prefect.resource.id"]

    named = worker.listen("passline-ours", **{"prefect.resource.id": "passline.project.ours"})
    assert heard(named) == ["passline.project.ours", "!passline.project.*"]
    default, custom = worker.listen("passline"), worker.listen("passline", **{"prefect.resource.id": "ci"})
    assert [heard(named), heard(default), heard(custom)] == [["passline.project.ours"], ["!passline.project.*"], ["ci"]]


def test_another_folders_project_is_not_taken_over_in_silence(worker, tmp_path, monkeypatch, caplog):
    client, other = worker.client, Project(tmp_path / "elsewhere/root")
    worker.deploy(evaluate, "passline-root", "nightly-theirs")
    assert worker.command("init", other.folder).returncode == 0
    assert "has nightly-theirs, which this prefect.yaml lacks" in other.command("up").stderr
    claim(client, "root", ["refund"], worker.store)
    refused = other.command("up")
    assert (refused.returncode, f"served from {worker.folder}" in refused.stderr) == (2, True)

    monkeypatch.chdir(other.folder)
    worker.deploy(release, "passline-third", "release-root")
    with pytest.raises(InputError, match="'third' has a deployment 'release-root' too"):
        check_owner(client, "root", read_deployments(Path.cwd()), take_over=True)
    claim(client, "own", ["refund"], worker.store)
    assert "share a promoted baseline" in caplog.text
    remove_strangers(client, "root")
    assert [each.name for each in client.read_deployments()] == ["release-root"]


def test_the_server_tells_of_a_night_that_never_started(worker, api, chat, monkeypatch):
    monkeypatch.setenv("PASSLINE_LATE_AFTER_S", "10")
    body = {"text": "{{subject}} {{body}}"}
    CustomWebhookNotificationBlock(name="n", url=f"{chat.url}/block", json_data=body).save("evals", overwrite=True)
    worker.define(notify=[{"url": f"{chat.url}/hook/a-token"}, {"block": "custom-webhook/evals"}])
    client, deployment = worker.client, worker.deploy(evaluate, suite="suite.yaml", candidate="app")
    watch_nights(client, "default", [client.read_deployment(deployment)])
    assert worker.night("other").state_name == "Refused"
    assert [text.startswith("ERROR test") for text in chat.texts("/block")] == [True]
    chat.requests.clear()

    started, cancelled, missed = (client.create_flow_run_from_deployment(deployment).id for _ in range(3))
    for flow_run, state in [(started, Late()), (started, Pending()), (cancelled, Cancelled()), (missed, Late())]:
        client.set_flow_run_state(flow_run, state, force=True)
    wait_until(lambda: len(chat.requests) >= 4, "the messages", 120)
    for path in ("/hook/a-token", "/block"):
        assert [text.split()[6:8] for text in chat.texts(path)] == [["run", "was"], ["run", "has"]]
    assert "a-token" not in json.dumps([api("automations/filter", {}), api("block_documents/filter", {})])


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "evals.invalid"])
def test_up_refuses_an_open_address_without_authentication(project, host, monkeypatch):
    monkeypatch.setattr("passline.cli.serving._answers", lambda url: pytest.fail("it went on to start a server"))
    project.command("init", ".")
    done = project.command("up", "--host", host)
    assert (done.returncode, "PREFECT_SERVER_API_AUTH_STRING" in done.stderr) == (2, True)


def test_folders_with_different_names_get_different_projects():
    names = ["Search", "検索", "請求", "a検索", "a請求", "default", "x" * 60 + "a", "x" * 60 + "b", "", "_"]
    projects = [check_project(project_after(name)) for name in names]
    assert (projects[0], len(set(projects) - {"default"})) == ("search", len(names))
