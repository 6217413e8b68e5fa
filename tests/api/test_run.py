"""`passline.api`."""

import asyncio
import functools
import importlib
import subprocess
import sys
import threading

import duckdb
import httpx
import numpy as np
import pyarrow as pa
import pytest
from passline import api
from passline.api import InputError, RunStopped
from passline.api._identity import hash_of

from support.project import yes_cases

CASES = [
    {"id": "days", "question": "How long?", "required_facts": ["14 days"]},
    {"id": "fee", "question": "<b>Fee?</b>", "required_facts": ["free"]},
]
FACTS = [{"type": "required_facts"}]
EXACT = [{"type": "exact_match"}]


def old_answer(case):
    return "It is free for 14 days."


def answer(case):
    return "It is free for 30 days, <i>always</i>."


def is_brief(row):
    return len(row["answer"]) < 30


@pytest.fixture
def run(project):
    return lambda *suite, **arguments: api.run(*suite, store=project.store, **arguments)


def test_a_worse_function_is_blocked_and_the_result_says_why(run, project):
    held_out = {"id": "secret", "question": "hidden", "required_facts": ["never"], "split": "holdout"}
    splits = ["regression", "holdout"]
    result = run(cases=[*CASES, held_out], system=answer, baseline=old_answer, checks=[*FACTS, is_brief], splits=splits)

    assert (result.verdict, bool(result), result.comparison.regressions.count) == ("fail", False, 2)
    with pytest.raises(AssertionError, match=r'(?s)fail regressions.*case days: .*does not state "14 days"'):
        result.assert_passed()
    days, fee = result.table().to_pylist()
    assert (days["question"], days["output"], days["outcome"]) == ("How long?", answer({}), "fail")
    assert (days["baseline_output"], days["change"]) == (old_answer({}), "regression")
    assert fee["reasons"] == ["is_brief: the function returned false"]
    page = result._repr_html_()
    assert "&lt;i&gt;always" in page
    assert not any(text in page for text in ("<i>", "<b>", "hidden"))
    assert project.sql("SELECT suite, system FROM runs ORDER BY 2") == [("adhoc", "answer"), ("adhoc", "old_answer")]


def test_an_inconclusive_verdict_is_no_pass(run):
    result = run(cases=CASES, system=old_answer, checks=[lambda row: None])
    with pytest.raises(AssertionError, match=r"(?s)INCONCLUSIVE.*returned None"):
        result.assert_passed()


def test_dicts_arrow_a_data_frame_and_a_file_are_the_same_dataset(run, project):
    # The column is what pandas makes of a filtered frame's index.
    frame = duckdb.from_arrow(pa.Table.from_pylist(CASES)).project("*, 7 AS __index_level_0__")
    with_arrays = (case | {"required_facts": np.array(case["required_facts"]), "category": np.nan} for case in CASES)
    forms = [CASES, with_arrays, pa.Table.from_pylist(CASES), frame, project.write("cases.jsonl", CASES)]
    results = [run(cases=cases, system=old_answer, checks=FACTS) for cases in forms]

    assert all(results)
    assert len({result.comparison.candidate.dataset_version for result in results}) == 1


def test_two_functions_of_one_name_and_a_check_with_another_value_are_told_apart(run):
    def says(text):
        return lambda case: text

    def at_most(length):
        return lambda row: len(row["answer"]) <= length

    arguments = {"cases": CASES, "system": says("too long"), "baseline": says("ok")}
    first = run(**arguments, checks=[at_most(5)])
    again = [run(**arguments | {"baseline": first.comparison.baseline.run_id}, checks=[at_most(n)]) for n in (5, 50)]

    assert [result.verdict for result in (first, *again)] == ["fail", "fail", "pass"]
    assert [bool(result.comparison.suite_changes) for result in again] == [False, True]


def test_a_function_meets_a_suite_on_s3_and_the_command_sees_its_run(project, minio_bucket):
    project.define(yes_cases(3), redact=True)
    project.record("old", {f"c00{n}": "yes" for n in range(3)})
    project.store = minio_bucket

    result = api.run(
        project.suite, system=lambda case: "ada@example.com", baseline="old", case_ids=["c001"], store=minio_bucket
    )

    assert (result.verdict, result.comparison.candidate.partial) == ("fail", True)
    assert "ada@" not in str(result.table().to_pylist())
    assert project.command("show", result.run_id).returncode in (0, 1)
    assert "repeat that call" in project.command("resume", result.run_id).stderr


def test_an_edited_function_is_never_reused(run):
    arguments = {"cases": yes_cases(2), "checks": EXACT, "reuse": True, "versions": {"app": "1"}}
    calls = []
    for text in ("yes", "yes", "no"):
        scope = {"calls": calls}
        exec(f"def answer(case):\n    calls.append(1)\n    return {text!r}", scope)
        result = run(system=scope["answer"], **arguments)

    assert (len(calls), result.verdict) == (4, "fail")


@pytest.mark.parametrize(
    "source",
    [
        "def answer(case, text=TEXT): return text",
        "WORD = TEXT\ndef answer(case): return WORD",
        "def helper(): return TEXT\ndef answer(case): return (lambda: helper())()",
        "answer = functools.partial(lambda case, to: to['a'], to={'a': TEXT})",
        "answer = (lambda text: lambda case: text)(TEXT)",
        "def logged(f): return lambda case: f(case)\n@logged\ndef answer(case): return TEXT",
        "@functools.cache\ndef answer(case): return TEXT",
        "class Bot:\n def __init__(self, text): self.text = text\n def __call__(self, case): return self.text\nanswer = Bot(TEXT)",
    ],
)
def test_a_function_is_known_by_all_that_is_bound_to_it(source):
    def made(text):
        exec(source.replace("TEXT", repr(text)), scope := {"functools": functools})
        return hash_of(scope["answer"])

    assert made("14 days") == made("14 days") != made("30 days")


def test_a_function_that_counts_its_calls_stays_the_same():
    calls, log = 0, []

    def counting(case):
        nonlocal calls
        calls += 1
        log.append(case)

    before = hash_of(counting)
    counting({})
    assert hash_of(counting) == before


def test_a_check_sees_the_values_that_its_modules_have_now(run, project, monkeypatch):
    project.write("own_limits.py", "class Limits:\n    most = 100\n")
    monkeypatch.syspath_prepend(project.folder)
    limits = importlib.import_module("own_limits").Limits
    limits.most = 1
    assert run(cases=CASES, system=old_answer, checks=[lambda row: len(row["answer"]) < limits.most]).verdict == "fail"


def test_a_stopped_run_is_resumed_by_the_same_call_and_no_other(run):
    state = {"is_down": True}

    def flaky(case):
        if state["is_down"]:
            raise ConnectionError("down")
        return "yes"

    arguments = {"cases": yes_cases(3), "system": {"function": flaky, "attempts": 1}, "checks": EXACT}
    with pytest.raises(RunStopped, match="the same call with resume=") as stopped:
        run(**arguments)
    run_id, state["is_down"] = str(stopped.value).split("resume='")[1].rstrip("'"), False

    assert run(**arguments, resume=run_id).run_id == run_id
    for changed in ({"cases": yes_cases(4)}, {"system": {"name": "flaky", "function": lambda case: "no"}}):
        with pytest.raises(InputError):
            run(**arguments | changed, resume=run_id)


def test_arun_uses_the_callers_loop_and_stops_when_cancelled(project):
    async def main():
        loop, asked, busy = asyncio.get_running_loop(), [], asyncio.Event()

        async def on_this_loop(case):
            return "yes" if asyncio.get_running_loop() is loop else "no"

        async def slow(case):
            asked.append(case["id"])
            busy.set()
            await asyncio.sleep(0.1)
            return "yes"

        arguments = {"cases": yes_cases(500), "checks": EXACT, "store": project.store}
        (await api.arun(system=on_this_loop, **arguments | {"cases": yes_cases(3)})).assert_passed()
        running = asyncio.create_task(api.arun(system={"function": slow, "concurrency": 1}, **arguments))
        await busy.wait()
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        return len(asked)

    assert asyncio.run(main()) < 500
    assert project.sql("SELECT system FROM unfinished_runs") == [("slow",)]


LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"candidate": answer}, "the candidate is 'system'"),
        ({"limt": 1}, "did you mean 'limit'"),
        ({"limit": 0}, "limit"),
        ({"case_ids": "days"}, "^case_ids"),
        ({"system": 3}, "system: should be a function"),
        ({"system": "next"}, "needs a suite's path"),
        ({"system": lambda: ""}, "must take the case"),
        ({"cases": CASES[0]}, "cases: give a list of dicts"),
        ({"cases": [CASES[0], {"id": "b", "question": "?", "split": "x"}]}, "^cases, item 2"),
        ({"cases": [{"id": object()}]}, "cases, item 1"),
        ({"checks": []}, "checks: give a list"),
        ({"checks": ["regex"]}, "should be a function or settings"),
        ({"checks": [{"type": "regex", "patern": "a"}]}, "did you mean 'pattern'"),
        ({"checks": [lambda row: LOCK.locked()]}, "cannot be sent there"),
        ({"suite": "example:refund"}, "cases: the suite has its own"),
    ],
)
def test_a_wrong_argument_is_named(run, changed, message):
    with pytest.raises(InputError, match=message):
        run(**{"cases": CASES, "system": answer, "checks": FACTS} | changed)


def test_a_script_runs_without_prefect_and_its_check_keeps_its_version(project):
    project.write("limits.py", "MOST = 5")
    script = project.write(
        "script.py",
        """
import sys
from passline.api import run

class Known:
    words = {"a", "b", "c"}

def check(row):
    import limits
    return row["answer"] in Known.words and len(row["answer"]) < limits.MOST

result = run(cases=[{"id": 1, "question": "?"}], system=lambda case: "a", checks=[check])
print(result.verdict, "prefect" in sys.modules, result.comparison.candidate.grader_version)
""",
    )
    environment = project.environment(PREFECT_API_URL="")
    first, second = (
        subprocess.run([sys.executable, script], cwd=project.folder, env=environment, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stdout.startswith("pass False"), first.stderr
    assert second.stdout == first.stdout


def test_with_a_server_it_is_a_flow_run_on_the_callers_loop(project, prefect_url):
    script = """
import asyncio
from passline.api import arun

async def main():
    loop = asyncio.get_running_loop()
    async def answer(case):
        return str(asyncio.get_running_loop() is loop)
    checks = [lambda row: row["answer"] == "True"]
    print((await arun(cases=[{"id": 1, "question": "?"}], system=answer, checks=checks, name="from-python")).verdict)

asyncio.run(main())
"""
    environment = project.environment(PREFECT_API_URL=prefect_url)
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)

    assert done.stdout == "pass\n", done.stderr
    runs = httpx.post(f"{prefect_url}/flow_runs/filter").json()
    assert [run["state_type"] for run in runs if run["parameters"].get("suite") == "from-python"] == ["COMPLETED"]
