import json
import subprocess
import sys

import pytest

from support.endpoint import completion
from support.services import free_port, prefect_post, wait_until

BROKEN = {"answer": ["value"], "changed-policy": ["citations"], "no-context": ["value", "abstention"]}
RUN = "run", "suite.yaml", "--baseline", "baseline", "--candidate"


def regressions(done):
    return {case["id"]: case["checks"] for case in json.loads(done.stdout)["regressions"]["cases"]}


def prefect_query(url, path, body):
    return prefect_post(url, f"{path}/filter", body)


def test_a_broken_release_is_blocked_explained_and_kept(refund):
    done = refund.cli(*RUN, "broken", "--out", "out")
    assert done.returncode == 1
    for line in ("FAIL", "0/3 (0.0%)", "$.refund_days should be 14 but is 30", "cites missing-doc", "report.html"):
        assert line in done.stdout
    assert {path.name for path in (refund.folder / "out").iterdir()} == {
        "comparison.json",
        "report.md",
        "report.html",
        "junit.xml",
    }

    runs = {run["system"]: run for run in json.loads(refund.command("runs", "--json").stdout)}
    broken, baseline = runs["broken"], runs["baseline"]["run_id"]
    assert (broken["verdict"], broken["app_version"]) == ("fail", "1.5")
    again = refund.command("compare", "suite.yaml", baseline, broken["run_id"], "--json")
    assert (again.returncode, regressions(again)) == (1, BROKEN)
    assert json.loads(again.stdout) == json.loads((refund.folder / "out/comparison.json").read_text())
    assert refund.command("show", broken["comparison_id"]).stdout == done.stdout
    assert "1/3 (33.3%)" in refund.command("show", broken["run_id"]).stdout
    case = refund.command("show", broken["comparison_id"], "--case", "answer").stdout
    assert all(text in case for text in ("within 14 days", '"refund_days": 14', '"refund_days": 30'))
    assert json.loads(refund.command("grade", "suite.yaml", baseline, "--json").stdout)["passed"] == 3


def test_a_fixed_release_passes_on_prefects_temporary_server(refund):
    done = refund.cli(*RUN, "fixed", "--json", "--tracked", PREFECT_HOME=str(refund.folder / "prefect"))
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "pass"), done.stderr
    assert "Traceback" not in done.stderr
    assert (refund.folder / "prefect/prefect.db").exists()


def test_misshapen_outputs_fail_the_structure_check_alone(refund):
    right = {"refund_days": 14, "citations": ["policy-v1"], "abstain": False}
    outputs = [
        {"refund_days": 14},
        right | {"refund_days": True},
        [14],
        "14 days",
        right | {"citations": ["policy-v1"] * 2},
    ]
    refund.record("odd", [{"id": "answer", "trial": n, "output": output} for n, output in enumerate(outputs, 1)])
    assert refund.evaluate("odd", limit=1).verdict == "fail"
    assert refund.sql("SELECT list(check_name ORDER BY trial) FROM grades WHERE outcome = 'fail'") == [
        (["schema"] * 4 + ["citations"],)
    ]


def test_a_live_run_is_tracked_by_prefect_and_published_to_s3(refund, endpoint, minio_bucket, prefect_url):
    rows = [json.loads(line) for line in (refund.folder / "outputs/broken.jsonl").read_text().splitlines()]
    by_prompt = dict(zip(("policy-v1", "policy-v2", "no policies"), rows, strict=True))
    endpoint.reply = lambda request: next(
        completion(json.dumps(row["output"]))
        for text, row in by_prompt.items()
        if text in str(request.body["messages"])
    )
    refund.store = f"{minio_bucket}/evals"
    done = refund.cli(*RUN, "model", "--json", MODEL_URL=endpoint.url, PREFECT_API_URL=prefect_url)

    assert (done.returncode, regressions(done)) == (1, BROKEN), done.stderr
    assert json.loads(done.stdout)["report"].startswith(refund.store)
    failed = refund.command("sql", "SELECT count(*) AS failed FROM grades WHERE outcome = 'fail'", "--json")
    assert json.loads(failed.stdout) == [{"failed": 4}]

    flow_runs = prefect_query(prefect_url, "flow_runs", {"flows": {"name": {"any_": ["passline-evaluate"]}}})
    (flow_run,) = [run for run in flow_runs if run["parameters"]["candidate"] == "model"]

    assert flow_run["state_name"] == "Blocked"

    def finished_steps():
        tasks = prefect_query(prefect_url, "task_runs", {"flow_runs": {"id": {"any_": [flow_run["id"]]}}})
        return {task["name"].rpartition("-")[0] for task in tasks if task["state_type"] == "COMPLETED"}

    steps = {"fetch-dataset", "plan-runs", "call-shard", "store-outputs", "grade-run", "compare-runs", "publish"}
    wait_until(lambda: finished_steps() >= steps, "the task runs")


@pytest.mark.parametrize(
    ("arguments", "environment", "code", "message"),
    [
        ((*RUN, "brokn"), {}, 2, "no system 'brokn'; did you mean 'broken'?"),
        ((*RUN, "broken", "--version", "modle=1"), {}, 2, "should be app="),
        (("show", "nothing"), {}, 2, "no run or comparison 'nothing'"),
        (("runs", "--store", "suite.yaml/store"), {}, 4, "Not a directory"),
        (
            (*RUN, "fixed"),
            {"PREFECT_API_URL": f"http://127.0.0.1:{free_port()}/api"},
            4,
            "does not answer",
        ),
    ],
    ids=["system", "version", "id", "store", "server"],
)
def test_trouble_is_explained_and_never_exits_1(refund, arguments, environment, code, message):
    done = refund.cli(*arguments, **environment)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_an_output_cannot_drive_the_terminal(project, capsys):
    from passline.cli.summary import print_comparison

    project.define([{"id": "a\x1b[2J", "question": "?", "expected": "yes"}], checks=[{"type": "equals"}])
    project.record("new", {"a\x1b[2J": "\x1b]0;owned\x07\r\x9b\nPASS"})
    print_comparison(project.evaluate("new"))
    printed = capsys.readouterr().out
    assert "\\x1b]0;owned" in printed
    assert not set(printed) & set("\x1b\x07\r\x9b")
    assert "\nPASS" not in printed


@pytest.mark.parametrize(
    ("arguments", "code", "unused"),
    [
        (["--help"], 0, ["duckdb", "pydantic", "pyarrow"]),
        (["runs"], 0, ["prefect", "pandera"]),
        ([*RUN, "brokn"], 2, ["prefect", "pyarrow", "duckdb", "pandera", "aiohttp"]),
        ([*RUN, "broken"], 1, ["prefect", "boto3", "jsonschema", "openpyxl"]),
    ],
    ids=["help", "runs", "mistake", "run"],
)
def test_a_command_imports_only_what_it_needs(refund, arguments, code, unused):
    script = "import sys; from passline.cli.main import _run; "
    script += f"print(_run({arguments}), [m for m in {unused} if m in sys.modules])"
    done = subprocess.run([sys.executable, "-c", script], cwd=refund.folder, capture_output=True, text=True, check=True)
    assert done.stdout.endswith(f"{code} []\n")


def test_prefects_telemetry_is_off_unless_the_user_has_set_it(project):
    script = (
        "import os, passline.flows; print(os.environ['DO_NOT_TRACK'], os.environ['PREFECT_SERVER_ANALYTICS_ENABLED'])"
    )
    environment = {"PREFECT_HOME": str(project.folder), "PREFECT_SERVER_ANALYTICS_ENABLED": "0"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "1 0\n"
