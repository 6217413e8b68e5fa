"""The bundled examples, `demo` and `init`."""

import json
import shlex
from collections import defaultdict
from pathlib import Path

import yaml
from click.testing import CliRunner
from passline.cli.commands.examples import init

from support.project import EXAMPLES

CASES, CORPUS = (
    yaml.safe_load((EXAMPLES / "support" / f"{name}.yaml").read_text("utf-8")) for name in ("cases", "corpus")
)


def test_the_demo_passes_the_better_release_and_blocks_the_broken_one_in_one_screen(project):
    done = project.cli("demo")

    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    assert len(lines) <= 30
    assert [line.split()[:3] for line in lines if line.startswith(("PASS", "FAIL"))] == [
        ["PASS", "support:", "better"],
        ["FAIL", "support:", "broken"],
    ]
    assert "  Access, " in done.stdout and "  Retrieval, " in done.stdout and "  Answer, " not in done.stdout
    assert [Path(line.removeprefix("Report: ")).is_file() for line in lines if line.startswith("Report: ")] == [
        True,
        True,
    ]
    assert project.sql("SELECT fixes > 0, regressions FROM comparisons WHERE verdict = 'pass'") == [(True, 0)]
    assert project.sql("SELECT count(*) FROM outputs JOIN cases USING (case_id) WHERE split = 'holdout'") == [(0,)]


def test_init_copies_the_refund_example_and_suggests_a_command_that_works(project):
    made = project.command("init", "my suite")
    done = project.command(*shlex.split(made.stdout.splitlines()[-1])[1:], "--json")

    assert (done.returncode, json.loads(done.stdout)["suite"]) == (1, "refund")


def test_a_copy_of_the_support_example_takes_its_index_from_the_version(project):
    CliRunner().invoke(init, [str(project.folder), "--example", "support"], catch_exceptions=False)
    stale = project.evaluate("better", "better", versions={"index": "2025"})

    assert stale.verdict == "fail" and "access" not in stale.regressions.by_check
    assert stale.regressions.by_check["recall"] == stale.regressions.count


def test_init_overwrites_nothing(project):
    project.write("suite.yaml", "mine")
    result = CliRunner().invoke(init, [str(project.folder)])

    assert "suite.yaml exists already" in str(result.exception)
    assert [path.read_text() for path in project.folder.iterdir()] == ["mine"]


def test_the_support_cases_cover_every_split_and_keep_each_group_in_one():
    splits_of = defaultdict(set)
    for case in CASES:
        splits_of[case.get("group", case["id"])].add(case["split"])

    assert len(CASES) >= 60
    assert {case["split"] for case in CASES} == {"dev", "regression", "challenge", "holdout"}
    assert all(len(splits) == 1 for splits in splits_of.values())
    assert all(case["labelled_by"] == "model" and "synthetic" in case["tags"] for case in CASES)


def test_the_support_labels_agree_with_the_corpus():
    documents = {document["id"]: document for document in CORPUS}
    audiences = {"guest": {"public"}, "member": {"public", "member"}, "staff": {"public", "member", "staff"}}
    for case in CASES:
        readable = audiences[case["scope"]["role"]]
        assert set(case["allowed_ids"]) == {
            id for id, doc in documents.items() if doc.get("audience", "public") in readable
        }
        sources = [documents[id] for id in case.get("relevant_ids", [])]
        assert bool(sources) == (case.get("behavior", "answer") == "answer"), case["id"]
        assert all(case["policy_version"] in source.get("editions", ["2026"]) for source in sources), case["id"]
        for fact in case.get("required_facts", []):
            wordings = fact if isinstance(fact, list) else [fact]
            assert any(wording in source["text"] for wording in wordings for source in sources), case["id"]


def test_the_support_suite_passes_its_own_dataset_check_and_grader_test(project):
    project.copy_example("support")
    for command in (["dataset", "check", project.suite], ["test-grader", project.suite, "--system", "better"]):
        done = project.command(*command)
        assert done.returncode == 0, done.stdout + done.stderr
