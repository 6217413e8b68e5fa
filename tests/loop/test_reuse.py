"""--reuse: what it spares, and the ways in which it must not pass a worse release."""

import json
from pathlib import Path

import pytest
from aiohttp import web
from passline.flows.plain.evaluate import dry_run, resume
from passline.lib.suites.confinement import as_a_worker
from passline.schemas.errors import InputError, RunStopped
from passline.store.store import Store
from passline.tasks.privacy.lineage import Lineage
from passline.tasks.privacy.removing import remove_files

from support.endpoint import completion
from support.project import yes_cases
from support.scripted import Scripted, cases, gates, reason

V1 = {"versions": {"app": "1"}}
REUSE = V1 | {"reuse": True}
PRICE = {"input_per_million": 10_000, "output_per_million": 0}


@pytest.fixture
def suite(tmp_path, endpoint):
    return Scripted(tmp_path, endpoint, count=4)


def asked(suite):
    return {case: times for (_, case), times in suite.asked.items()}


def calls(project, system, **options):
    return dry_run(project.suite, system, store=project.store, reuse=True, **options).candidate.calls


def test_an_edited_case_costs_one_call_and_the_rest_are_neither_spending_nor_latency(project, endpoint, minio_bucket):
    project.store = minio_bucket
    endpoint.reply = lambda _: completion("yes")
    model = {"type": "openai", "base_url": endpoint.url, "model": "m", "price": PRICE}
    limits = {"cost_per_completed_task": {"max": 0.5}, "latency_p95_ms": {"max": 60_000}, "error_rate": {"max": 0}}
    project.define(yes_cases(4), {"m": model}, gates=limits)
    first = project.evaluate("m").candidate.run_id
    project.define([*yes_cases(3), {"id": "c003", "question": "reworded", "answers": ["yes"]}])
    endpoint.requests.clear()

    arguments = "run", "suite.yaml", "--candidate", "m", "--reuse"
    assert "1 call (4 cases, 1 trial each, 3 answers reused)" in project.command(*arguments, "--dry-run").stdout
    shown = json.loads(project.command(*arguments, "--json", "--out", "out").stdout)
    run, verdicts = shown["candidate"], {gate["name"]: gate["verdict"] for gate in shown["gates"]}
    assert (len(endpoint.requests), run["reused"], run["passed"]) == (1, 3, 4)
    assert [run["cost"][name] for name in ("total", "reused", "per_completed_task", "input_tokens")] == [1, 3, 1, 100]
    assert [verdicts[name] for name in limits] == ["fail", "inconclusive", "pass"]
    assert f"reused 3 of its 4 answers, from {first}" in shown["warnings"][0]
    assert "Answers reused" in (project.folder / "out/report.html").read_text()
    assert project.sql("SELECT sum(cost), count(latency_ms), count(reused_from) FROM outputs") == [(5, 5, 3)]
    assert project.sql("SELECT cost, reused FROM run_scores ORDER BY started_at") == [(4, None), (1, 3)]
    assert f"reused from run {first}" in project.command("show", run["run_id"], "--case", "c000").stdout

    assert (calls(project, "m"), calls(project, "m", trials=3)) == (0, 8)
    assert calls(project, "m", versions={"model": "other"}) == 4
    for change in ({"params": {"temperature": 1}}, {"prompt": "Say: {{ question }}"}, {"api_key_env": "HOME"}):
        project.define(systems={"m": model | change})
        assert calls(project, "m") == 4
    project.define(systems={"twin": model})
    assert calls(project, "twin") == 4


def test_calling_the_failures_until_they_pass_clears_neither_a_flaky_case_nor_the_error_rate(suite):
    suite.define(gates={"error_rate": {"max": 0}, "pass_rate": {"min": 1}})
    suite.run(["x", "!"], None, **V1)
    assert suite.run([], None, failed="last", **V1).verdict == "pass"
    suite.run([".", ".", "!"], None, cases=["c002"], **V1)

    again = suite.run([], None, **REUSE)
    assert (asked(suite), [case.id for case in again.failures.cases]) == ({2: 1}, ["c000"])
    assert gates(again) == {"pass_rate": "fail", "error_rate": "inconclusive"}
    assert "failed before --reuse" in reason(again, "error_rate")
    assert suite.sql("SELECT trials FROM flaky_cases WHERE case_id = 'c000'") == [(2,)]


def test_a_later_wrong_answer_is_not_passed_over_for_an_earlier_right_one(suite):
    suite.run([], None, **V1)
    assert suite.run(["x"], None, cases=["c000"], **V1).verdict == "fail"
    assert ([case.id for case in suite.run([], None, **REUSE).failures.cases], asked(suite)) == (["c000"], {})


def test_further_trials_and_confirmations_are_called_and_the_run_is_no_night_or_baseline(suite):
    suite.define(gates={"regressions": {"confirm": 10}})
    suite.start_with(**V1)
    same = suite.run(["x"] * 4, **REUSE)
    assert (same.verdict, asked(suite)) == ("pass", {})
    assert "On 4 cases both sides have the very same stored answer" in same.warnings[-1]
    assert "pass (reused)" in Path(suite.store, "reports/test/index.html").read_text()
    with pytest.raises(InputError, match="reused stored answers"):
        suite.promote(same)

    broken = suite.run(["x"], trials=2, **REUSE)
    assert (broken.verdict, broken.candidate.reused, broken.confirmation.history) == ("fail", 4, [])
    assert asked(suite) == {0: 11, 1: 1, 2: 1, 3: 1}


def test_reused_answers_do_not_hide_an_outage_and_outlast_their_run(suite, endpoint):
    first = suite.run([], None, **V1).candidate.run_id
    suite.define(cases(5))
    answer, endpoint.reply = endpoint.reply, lambda _: web.Response(status=503)
    with pytest.raises(RunStopped):
        suite.run([], None, **REUSE)
    endpoint.reply = answer
    ((run_id,),) = suite.sql("SELECT run_id FROM unfinished_runs")
    done = resume(run_id, store=suite.store)
    assert (done.verdict, done.candidate.reused, asked(suite)) == ("pass", 4, {4: 1})
    store = Store(suite.store)
    remove_files(store, Lineage.of(store).keys_of([first]))
    assert calls(suite, "new", **V1) == 0


def test_it_is_refused_where_a_change_could_not_be_seen(suite, endpoint, monkeypatch):
    suite.write("app.py", "def answer(case, **params): return 'yes'")
    function = {"type": "python", "function": "app:answer"}
    tools = [{"name": "look", "function": "app:answer"}]
    suite.define(
        systems={
            "function": function,
            "agent": {"type": "openai", "base_url": endpoint.url, "model": "m", "tools": tools},
            "hidden": function | V1 | {"params": {"stop_token": "END"}},
        }
    )
    for system in ("new", "function", "agent"):
        with pytest.raises(InputError, match="names no version"):
            calls(suite, system)
    with pytest.raises(InputError, match="'stop_token' is taken for a secret"):
        calls(suite, "hidden")
    with as_a_worker(), pytest.raises(InputError, match="never reuses"):
        suite.run([], None, **REUSE)


def test_a_conversation_is_reused_whole_until_its_code_or_its_reading_changes(project):
    project.write("app.py", "def answer(case):\n    import words\n    return {'answer': words.WORD, 'text': 'no'}")
    project.write("words.py", "WORD = 'yes'")
    talk = {"id": "talk", "turns": [{"say": "Hello"}, {"say": "Well?"}], "answers": ["yes"]}
    project.define([*yes_cases(1), talk], {"app": {"type": "python", "function": "app:answer"} | V1})
    project.evaluate("app")
    again = project.evaluate("app", reuse=True)
    assert (again.verdict, again.candidate.reused) == ("pass", 2)
    assert project.sql("SELECT count(*) FROM steps GROUP BY run_id") == [(4,), (4,)]

    project.define(output={"answer": "$.text"})
    assert calls(project, "app") == 1
    project.write("words.py", "WORD = 'no!'")
    assert calls(project, "app") == 2
