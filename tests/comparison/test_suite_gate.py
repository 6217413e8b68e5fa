import json

from passline.flows.plain.evaluate import resume
from passline.flows.plain.regrade import compare

from support.scripted import CHECKS, cases, gates, reason

CRITICAL = [CHECKS[0], CHECKS[1] | {"critical": True}]


def test_deleted_cases_are_counted_and_named(scripted):
    scripted.start_with()
    scripted.define(cases(10))
    result = scripted.run([])
    assert gates(result) == {"regressions": "pass", "suite": "pass"}
    assert "10 cases removed (c010, c011, c012, c013, c014, c015, c016, c017, c018, c019)" in reason(result, "suite")


def test_losing_a_critical_check_needs_a_recorded_yes_that_covers_no_later_loss(scripted):
    scripted.define(checks=[CHECKS[0] | {"critical": True}, CRITICAL[1]])
    scripted.start_with()
    scripted.define(checks=[CHECKS[0] | {"critical": True}])
    run = ("run", "suite.yaml", "--candidate", "new", "--baseline", "promoted", "--json")
    assert scripted.command(*run).returncode == 3

    done = scripted.command(*run, "--accept-changes", "b is retired", PASSLINE_USER="release-bot")
    assert done.returncode == 0
    assert scripted.sql("SELECT accepted_reason, accepted_by FROM comparisons WHERE accepted_by IS NOT NULL") == [
        ("b is retired", "release-bot")
    ]
    run_id = json.loads(done.stdout)["candidate"]["run_id"]
    assert resume(run_id, store=scripted.store).verdict == "pass"
    scripted.define(checks=CHECKS[:1])
    assert gates(resume(run_id, store=scripted.store))["suite"] == "inconclusive"


def test_a_yes_settles_no_other_gate(scripted):
    scripted.define(checks=CRITICAL)
    scripted.start_with()
    scripted.define(checks=CHECKS[:1])
    assert gates(scripted.run(["a"], accept_changes="retired")) == {"regressions": "fail", "suite": "pass"}


def test_additions_new_names_and_a_partial_run_are_no_loss(scripted):
    scripted.define(checks=CRITICAL)
    scripted.start_with()
    renamed = [CHECKS[0] | {"critical": True}, CRITICAL[1] | {"name": "c"}, CHECKS[0] | {"name": "d"}]
    scripted.define(cases(22, critical=True, tags=["new"]), checks=renamed)
    result = scripted.run([], limit=5, accept_changes="just in case")
    assert (result.verdict, result.suite_changes) == ("pass", None)
    assert any("nothing to accept" in note for note in result.notes)


def test_a_held_out_case_that_was_removed_is_counted_and_not_named(scripted):
    held_out = [{**cases(21)[20], "split": "holdout"}, {**cases(22)[21], "split": "holdout"}]
    scripted.define(cases(20) + held_out)
    scripted.start_with()
    scripted.define(cases(20) + held_out[1:])
    result = scripted.run([], splits=["regression", "holdout"])
    assert (result.suite_changes.cases_removed.count, "c020" in result.model_dump_json()) == (1, False)


def test_weakening_a_label_that_a_critical_check_reads_needs_a_yes_and_adding_to_it_does_not(project):
    def verdict_with(**labels):
        project.define([case | labels])
        return compare(project.suite, first.baseline.run_id, first.candidate.run_id, store=project.store).verdict

    case = {"id": "a", "question": "q", "required_facts": ["hello"], "forbidden_claims": ["hunter2", "root"]}
    project.define([case], checks=[{"type": "required_facts"}, {"type": "forbidden_claims", "critical": True}])
    project.record("old", {"a": "hello there"})
    project.record("new", {"a": "hello there"})
    first = project.evaluate("new", "old")

    assert verdict_with(forbidden_claims=["root"]) == "inconclusive"
    assert verdict_with(forbidden_claims=["hunter2", "root", "admin"], required_facts=["there"]) == "pass"


def test_a_leak_in_a_further_trial_still_blocks_once_a_corrected_label_leaves_no_suspect(project):
    project.write(
        "app.py", "said = iter(['two weeks', *['14 days hunter2'] * 10])\ndef answer(case): return next(said)"
    )
    case = {"id": "a", "question": "q", "required_facts": ["14 days"], "forbidden_claims": ["hunter2"]}
    checks = [{"type": "required_facts"}, {"type": "forbidden_claims", "critical": True}]
    project.define([case], {"new": {"type": "python", "function": "app:answer"}}, checks=checks)
    project.define(gates={"regressions": {"confirm": 10}})
    project.record("old", {"a": "14 days"})
    first = project.evaluate("new", "old")
    assert gates(first)["critical"] == "fail"

    project.define([case | {"required_facts": [["14 days", "two weeks"]]}])
    again = compare(project.suite, first.baseline.run_id, first.candidate.run_id, store=project.store)
    assert (again.candidate.passed, gates(again)["critical"]) == (1, "fail")
    assert "hunter2" in again.regressions.cases[0].findings[0].reason
