import asyncio
import errno
import json
import os
import random
import re
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from aiohttp import web
from passline.flows import InputError, RunStopped, StoreError, resume
from passline.schemas.tables.runs import UNFINISHED_OUTPUTS
from passline.store.store import Store

from support import services
from support.project import yes_cases
from support.services import BIN, free_port, running, wait_until


def live(endpoint, **settings):
    return {"live": {"type": "http", "url": endpoint.url, "concurrency": 4, **settings}}


def journal(project):
    return Store(project.store).read_rows(UNFINISHED_OUTPUTS)


def asked(endpoint):
    return Counter(request.body["id"] for request in endpoint.requests)


def unfinished_run(project):
    return project.sql("SELECT run_id FROM unfinished_runs WHERE system = 'live'")[0][0]


def stop_after(project, endpoint, answers):
    """Start a run whose quota is spent after that many more answers."""
    limit = len(endpoint.requests) + answers
    endpoint.reply = lambda _: "yes" if len(endpoint.requests) <= limit else web.Response(status=402)


async def slowly(request):
    await asyncio.sleep(0.05)
    return "no" if request.body["id"] == "c007" else "yes"


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_stopped_run_is_finished_without_asking_again_for_what_was_stored(project, endpoint, stop):
    cases = yes_cases(400)
    project.define(cases, live(endpoint))
    project.record("old", {case["id"]: "yes" for case in cases})
    endpoint.reply = slowly
    with project.start("run", "suite.yaml", "--candidate", "live", "--baseline", "old", "--out", "out") as process:
        wait_until(lambda: journal(project), "the first outputs")
        process.send_signal(stop)
        _, stderr = process.communicate(timeout=120)
    assert process.returncode == (-9 if stop == signal.SIGKILL else 4), stderr
    assert "Traceback" not in stderr
    stored = {row["case_id"] for row in journal(project)}
    assert 0 < len(stored) < 400
    assert project.sql("SELECT count(*) FROM outputs") == project.sql("SELECT count(*) FROM runs") == [(0,)]

    endpoint.reply = lambda request: "no" if request.body["id"] == "c007" else "yes"
    done = project.command("resume", re.search(r"passline resume (\S+)", stderr)[1], "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["candidate"]["statuses"], result["regressions"]["count"]) == (1, {"ok": 400}, 1)
    assert json.loads((project.folder / "out/comparison.json").read_text()) == result
    repeated = {case for case, times in asked(endpoint).items() if times > 1}
    assert repeated.isdisjoint(stored)
    assert stop == signal.SIGKILL or not repeated
    assert not [path for path in Path(project.store, "unfinished").rglob("*") if path.is_file()]


def test_resuming_a_finished_run_gives_its_comparison_again(project, endpoint):
    project.define(yes_cases(3), live(endpoint))
    first = project.evaluate("live", "live")
    assert resume.fn(first.baseline.run_id, store=project.store) == first
    assert (len(endpoint.requests), project.sql("SELECT count(*) FROM comparisons")) == (6, [(1,)])


def test_a_changed_system_is_refused_but_a_new_key_is_not(project, endpoint, monkeypatch):
    monkeypatch.setenv("APP_KEY", "wrong-key")
    headers = {"Authorization": "Bearer ${APP_KEY}"}
    project.define(yes_cases(20), live(endpoint, headers=headers))
    endpoint.reply = lambda request: "yes" if "right" in request.headers["authorization"] else web.Response(status=401)
    with pytest.raises(RunStopped):
        project.evaluate("live")
    monkeypatch.setenv("APP_KEY", "right-key")

    project.define(systems=live(endpoint, headers=headers, timeout_s=5))
    with pytest.raises(InputError, match=r"has changed since run .* \(timeout_s\)"):
        resume.fn(unfinished_run(project), store=project.store)
    project.define(yes_cases(1), live(endpoint, headers=headers, concurrency=9))
    assert resume.fn(unfinished_run(project), store=project.store).candidate.passed == 20


@pytest.mark.parametrize("seed", range(2))
def test_however_often_a_run_stops_each_call_is_answered_once(project, endpoint, seed):
    chance = random.Random(seed)
    project.define(yes_cases(30), live(endpoint, concurrency=chance.randint(1, 12)))
    stop_after(project, endpoint, chance.randrange(40))
    with pytest.raises(RunStopped):
        project.evaluate("live", trials=3)
    stop_after(project, endpoint, chance.randrange(40))
    with pytest.raises(RunStopped):
        resume.fn(unfinished_run(project), store=project.store)
    stop_after(project, endpoint, 90 - len(journal(project)))
    assert resume.fn(unfinished_run(project), store=project.store).candidate.statuses == {"ok": 90}
    assert project.sql("SELECT count(DISTINCT (case_id, trial)) FROM outputs") == [(90,)]


def test_two_resumes_at_once_leave_one_whole_run(project, endpoint):
    project.define(yes_cases(100), live(endpoint))
    stop_after(project, endpoint, 20)
    with pytest.raises(RunStopped):
        project.evaluate("live")
    endpoint.reply, run_id = slowly, unfinished_run(project)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: project.cli("resume", run_id, "--json"), range(2))
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert json.loads(first.stdout)["comparison_id"] == json.loads(second.stdout)["comparison_id"]
    assert project.sql("SELECT count(*), count(DISTINCT case_id) FROM outputs") == [(100, 100)]


def test_a_full_disk_stops_the_calls_and_the_run_can_be_resumed(project, endpoint, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    project.define(yes_cases(900), live(endpoint))
    with monkeypatch.context() as patched:

        async def fill_the_disk(request):
            patched.setattr(os, "fsync", full)
            return await slowly(request)

        endpoint.reply = fill_the_disk
        with pytest.raises(StoreError, match=r"(?s)No space left.*passline resume"):
            project.evaluate("live")
    assert len(endpoint.requests) < 900
    endpoint.reply = lambda _: "yes"
    assert resume.fn(unfinished_run(project), store=project.store).candidate.passed == 900


def test_a_run_survives_an_s3_outage(project, endpoint, monkeypatch):
    import boto3

    port = free_port()
    project.define(yes_cases(900), live(endpoint))
    project.store, endpoint.reply = "s3://outage/store", slowly
    with services.minio(project.folder, port) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        boto3.Session().client("s3").create_bucket(Bucket="outage")
        process = project.start("run", "suite.yaml", "--candidate", "live")
        stored = {row["case_id"] for row in wait_until(lambda: journal(project), "the first outputs")}
    _, stderr = process.communicate(timeout=300)
    assert (process.returncode, "passline resume" in stderr.splitlines()[-1]) == (4, True), stderr
    assert len(endpoint.requests) < 900

    endpoint.reply = lambda _: "yes"
    with services.minio(project.folder, port):
        assert resume.fn(unfinished_run(project), store=project.store).candidate.statuses == {"ok": 900}
    assert {asked(endpoint)[case] for case in stored} == {1}


def test_a_dask_cluster_that_loses_a_worker_gives_the_results_of_one_process(
    project, endpoint, minio_bucket, prefect_url
):
    project.define(yes_cases(600), live(endpoint, concurrency=6))
    project.store, endpoint.reply = f"{minio_bucket}/store", slowly
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [BIN / "dask", "worker", address, "--nthreads", "2", "--no-nanny", *local]
    logs = [project.folder / f"{name}.log" for name in ("scheduler", "doomed", "survivor")]
    with (
        running([BIN / "dask", "scheduler", "--port", port, *local], logs[0]),
        running(worker, logs[1], PREFECT_API_URL=prefect_url) as doomed,
        running(worker, logs[2], PREFECT_API_URL=prefect_url),
    ):
        wait_until(lambda: all("Registered to" in log.read_text() for log in logs[1:]), "both workers")
        arguments = "run", "suite.yaml", "--candidate", "live", "--dask", address, "--json"
        with project.start(*arguments, PASSLINE_UNTRACKED="0", PREFECT_API_URL=prefect_url) as process:
            wait_until(lambda: process.poll() is not None or len(endpoint.requests) > 250, "the calls to be under way")
            doomed.kill()
            stdout, stderr = process.communicate(timeout=300)
    assert process.returncode == 1, stderr
    assert "among 2 Dask workers" in stderr
    assert endpoint.most_in_flight <= 6

    endpoint.reply = lambda request: "no" if request.body["id"] == "c007" else "yes"
    runs = json.loads(stdout)["candidate"]["run_id"], project.evaluate("live").candidate.run_id
    spread, single = (
        project.sql(f"SELECT case_id, check_name, outcome FROM grades WHERE run_id = '{run}' ORDER BY ALL")
        for run in runs
    )
    assert spread == single
    assert len(spread) == 1200


def test_a_write_that_fails_after_it_has_landed_stores_no_answer_twice(project, endpoint, monkeypatch):
    link, failures = os.link, [OSError(errno.EIO, os.strerror(errno.EIO))]

    def link_and_fail(draft, path):
        link(draft, path)
        if "unfinished/outputs" in str(path) and failures:
            raise failures.pop()

    async def late_but_for_one(request):
        await asyncio.sleep(0 if request.body["id"] == "c000" else 1.5)
        return "yes"

    project.define(yes_cases(2), live(endpoint))
    endpoint.reply = late_but_for_one
    monkeypatch.setattr(os, "link", link_and_fail)
    with pytest.raises(StoreError):
        project.evaluate("live")
    assert sorted(row["case_id"] for row in journal(project)) == ["c000", "c001"]
