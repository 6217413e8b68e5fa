"""Two teams on one Prefect server and one bucket, with nobody watching."""

import json
from contextlib import ExitStack
from urllib.request import urlopen

from aiohttp import web
from passline.store.promotions import promote
from passline.store.store import Store
from prefect.blocks.system import Secret

from support.deployed import deployment_named, runs_of, schedule_now
from support.project import Project, yes_cases
from support.services import BIN, running, wait_until


def team(folder, bucket, url):
    """A folder from `init`. The teams' suites, files and systems have the same names."""
    folder.mkdir()
    project = Project(folder)
    project.store = f"{bucket}/{folder.name}"
    assert project.command("init", ".").returncode == 0
    system = {"type": "http", "url": url, "attempts": 1, "concurrency": 1, "headers": {"x-key": "${APP_KEY}"}}
    notify = [{"url": "${CHAT_WEBHOOK}", "when": ["pass", "fail", "error"]}]
    project.define(yes_cases(6), {"fixed": system}, checks=[{"type": "exact_match"}], notify=notify)
    project.record("first", {case["id"]: "yes" for case in yes_cases(6)})
    promote(Store(project.store), project.evaluate("first").candidate.run_id)
    return project


def test_each_team_gets_its_own_verdicts_and_messages_through_an_outage(
    tmp_path, minio_bucket, prefect_url, api, endpoint, chat
):
    Secret(value="1e5-from-the-block").save("app-key", overwrite=True)
    search, billing = (team(tmp_path / name, minio_bucket, f"{endpoint.url}/{name}") for name in ("search", "billing"))
    is_down = True

    def asked(path):
        return [each for each in endpoint.requests if each.path == path]

    def reply(request):
        if request.path == "/billing":
            return "no" if "question 4" in json.dumps(request.body) else "yes"
        return web.Response(status=503) if is_down and len(asked("/search")) > 2 else "yes"

    def ended(deployment):
        return [run for run in runs_of(api, deployment) if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED")]

    def states(run):
        with urlopen(f"{prefect_url}/flow_run_states/?flow_run_id={run['id']}") as history:
            return [state["name"] for state in json.load(history)]

    endpoint.reply = reply
    with ExitStack() as stack:
        ups = {}
        for project in (search, billing):
            ups[project] = stack.enter_context(
                running(
                    [BIN / "passline", "up"],
                    project.folder / "up.log",
                    cwd=project.folder,
                    PREFECT_API_URL=prefect_url,
                    PREFECT_WORKER_QUERY_SECONDS="1",
                    PASSLINE_STORE=project.store,
                    PASSLINE_RETRY_DELAYS_S="2,2,2",
                    CHAT_WEBHOOK=f"{chat.url}/{project.folder.name}",
                    APP_KEY="secret-block://app-key",
                )
            )
        for project, up in ups.items():
            log = project.folder / "up.log"
            wait_until(lambda log=log, up=up: "Deployed" in log.read_text() or up.poll() is not None, "up", 600)
            assert up.poll() is None, log.read_text()

        schedule_now(api, deployment_named(api, "nightly-refund-search"))
        release = ["trigger", "model.released", "--suite", "suite.yaml", "--candidate", "fixed"]
        assert billing.command(*release, "--project", "nobody").returncode == 4
        assert "billing, search" in Project(tmp_path).command(*release).stderr
        trigger = stack.enter_context(
            billing.start(
                *release, "--version", "app=2", "--wait", "--timeout", "600", "--json", PREFECT_API_URL=prefect_url
            )
        )
        stack.callback(trigger.kill)
        wait_until(
            lambda: any("AwaitingRetry" in states(run) for run in runs_of(api, "nightly-refund-search")), "a stop", 600
        )
        is_down, asked_before = False, len(asked("/search"))
        printed, logged = trigger.communicate(timeout=700)
        (night,) = wait_until(lambda: ended("nightly-refund-search"), "the night", 600)
        releases = ended("release-billing")

    assert (trigger.returncode, json.loads(printed)["project"]) == (1, "billing"), logged
    assert [(run["state_name"], run["run_count"]) for run in releases] == [("Blocked", 1)]
    assert (night["state_name"], night["auto_scheduled"], "Failed" in states(night)) == ("Completed", True, False)
    assert runs_of(api, "release-search") == runs_of(api, "nightly-refund-billing") == []
    verdicts = "SELECT DISTINCT verdict FROM comparisons WHERE baseline_run_id IS NOT NULL"
    assert (search.sql(verdicts), billing.sql(verdicts)) == ([("pass",)], [("fail",)])
    # The night went on from where it stopped.
    assert (search.sql("SELECT count(*) FROM runs"), len(asked("/search")) - asked_before) == ([(2,)], 4)
    assert {each.headers["x-key"] for each in endpoint.requests} == {"1e5-from-the-block"}

    (passed,), (blocked,) = chat.texts("/search"), chat.texts("/billing")
    assert passed.startswith("PASS refund: fixed against first")
    assert all(part in blocked for part in ("FAIL refund", "(app 2)", "Gate regressions", "c004 (exact_match)"))
    with urlopen(blocked.splitlines()[-1]) as report:
        assert "c004" in report.read().decode()

    def event():
        found = api("events/filter", {"filter": {"event": {"name": ["passline.verdict.pass"]}}})["events"]
        return [each["payload"] for each in found if each["payload"]["flow_run_id"] == night["id"]]

    (payload,) = wait_until(event, "the event")
    assert (payload["project"], "/search/reports/" in payload["link"]) == ("search", True)
