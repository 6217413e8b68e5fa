"""The gating step of action.yml, run as a runner would run it."""

import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from support.services import BIN

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
COMMIT = "0123abc"


@pytest.fixture
def gate(refund):
    def run(**given):
        inputs = {name: input.get("default", "") for name, input in ACTION["inputs"].items()} | given
        (step,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == "gate")
        variables = {
            name: inputs[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", value)[1]].replace("${{ github.sha }}", COMMIT)
            for name, value in step["env"].items()
        }
        summary, output = refund.write("runner temp/summary", ""), refund.write("runner temp/output", "")
        environment = refund.environment(
            **variables,
            PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}",
            GITHUB_ACTION_PATH=str(ROOT),
            GITHUB_STEP_SUMMARY=str(summary),
            GITHUB_OUTPUT=str(output),
            RUNNER_TEMP=str(summary.parent),
        )
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=refund.folder, env=environment, capture_output=True, text=True)
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        assert outputs.keys() == ACTION["outputs"].keys()
        return SimpleNamespace(code=done.returncode, log=done.stdout, summary=summary.read_text(), **outputs)

    return run


def test_a_good_release_passes_under_the_commits_name(gate, refund):
    done = gate(candidate="fixed", baseline="baseline")
    assert (done.code, done.verdict) == (0, "pass")
    assert done.summary == Path(done.reports, "report.md").read_text()
    assert refund.sql("SELECT app_version FROM runs WHERE system = 'fixed'") == [(COMMIT,)]


def test_a_regression_fails_the_job_and_inputs_stay_text(gate, refund):
    version = "a b; $(touch ran) `touch ran` *"
    done = gate(candidate="broken", baseline="baseline", versions=f"app={version}\r\n\n  index=7\n")
    assert (done.code, done.verdict, "FAIL" in done.summary.splitlines()[0]) == (1, "fail", True)
    assert refund.sql("SELECT app_version, index_version FROM runs WHERE system = 'broken'") == [(version, "7")]
    assert not (refund.folder / "ran").exists()
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*FAIL.*\n::\1::\n", done.log, re.DOTALL)


def test_an_inconclusive_run_fails_the_job(gate, refund):
    refund.define(gates={"latency_p95_ms": {"max": 100}})
    done = gate(candidate="fixed", baseline="")
    assert (done.code, done.verdict) == (3, "inconclusive")


@pytest.mark.parametrize(("inputs", "code"), [({"candidate": "fixed", "arguments": "--dry-run"}, 4), ({}, 2)])
def test_a_run_without_a_verdict_never_passes(gate, inputs, code):
    done = gate(baseline="baseline", **inputs)
    assert (done.code, done.verdict, "No verdict" in done.summary) == (code, "error", True)


def test_the_manuals_workflow_gives_inputs_that_the_action_has():
    shown = re.search(r"```yaml\n(name: evaluation.*?)```", (ROOT / "docs/deploying.md").read_text(), re.DOTALL)[1]
    (step,) = (step for step in yaml.safe_load(shown)["jobs"]["gate"]["steps"] if step.get("id") == "passline")
    assert {"candidate"} <= step["with"].keys() <= ACTION["inputs"].keys()
