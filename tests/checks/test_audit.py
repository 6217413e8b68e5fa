"""`test-grader`."""

import json
from typing import get_args

import pytest
from passline.flows import audit_grader
from passline.schemas.audits import CorruptionKind
from passline.schemas.errors import InputError

from support.calls import call, calls, made, returns, says
from support.project import yes_cases

SHAPE = {"type": "structure", "fields": {"refund_days": "int?", "citations": "list[str]", "abstain": "bool"}}
OF_CALLS = {"dropped_call", "repeated_call", "changed_argument", "forbidden_call"}
NEAR_MISSES = {"changed_number", "changed_option", "hedged_answer"}


def audit(project, system, **options):
    return audit_grader.fn(project.suite, system, store=project.store, **options)


def uncaught(result):
    return {(row.kind, row.path) for row in result.corruptions if row.caught < row.tried}


def test_the_command_passes_a_sound_grader_and_lists_what_a_weak_one_misses(refund):
    sound = refund.command("test-grader", "suite.yaml", "--system", "baseline", "--json")
    assert (sound.returncode, json.loads(sound.stdout)["corrupted"]) == (0, 3)

    refund.define(checks=[SHAPE, {"type": "citations"}, {"type": "abstention"}])
    weak = refund.command("test-grader", "suite.yaml", "--system", json.loads(sound.stdout)["run_id"])
    assert weak.returncode == 1
    assert weak.stdout.count("Not caught") == 1
    assert "Not caught: changed_value at $.refund_days, 3 times" in weak.stdout
    assert refund.sql("SELECT count(*) FROM runs") == [(1,)]


def test_every_kind_of_corruption_is_missed_with_no_check_and_caught_with_the_right_ones(project):
    labels = {"expected": {"days": 1}, "relevant_ids": ["a"], "allowed_ids": ["a", "b"]}
    labels |= {"required_facts": [["1 day", "one day"], "Straße"], "forbidden_claims": ["30 days"]}
    project.define([{"id": "a", "question": "?", **labels}], checks=[], output={"citations": "$.sources[*].doc"})
    output = {"answer": "One day (1 DAY), STRASSE.", "days": 1, "sources": [{"doc": "a"}], "retrieved": ["b", "a"]}
    project.record("app", {"a": output | {"behavior": "answer"}})
    missed = audit(project, "app")

    assert {kind for kind, _ in uncaught(missed)} == set(get_args(CorruptionKind)) - OF_CALLS - NEAR_MISSES
    assert not any(row.caught for row in missed.corruptions)

    fields = {"answer": "str", "days": "int", "sources": "list", "retrieved": "list", "behavior": "str"}
    checks = [
        {"type": "structure", "fields": fields},
        {"type": "equals", "path": "$.days"},
        {"type": "recall", "min": 1},
    ]
    checks += [{"type": type} for type in ("citations", "access", "behavior", "required_facts", "forbidden_claims")]
    project.define(checks=checks)
    assert audit(project, missed.run_id).verdict == "pass"


def test_plain_text_is_corrupted_as_text_and_harmless_corruptions_can_be_ignored(project):
    project.define(yes_cases(1, forbidden_claims=["never"]), checks=[{"type": "abstention"}])
    project.record("app", {"c000": "yes"})

    assert uncaught(audit(project, "app")) == {("changed_value", "$"), ("added_forbidden_claim", "$")}
    assert audit(project, "app", ignore=["changed_value:$", "added_forbidden_claim"]).verdict == "pass"


def test_a_query_does_not_catch_a_corruption_by_seeing_it_beside_another(project):
    project.write("own.sql", "SELECT case_id, trial, count(*) OVER (PARTITION BY case_id) = 1 AS passed FROM outputs")
    project.define(yes_cases(1), checks=[{"type": "sql", "file": "own.sql"}])
    project.record("app", {"c000": "yes"})

    assert audit(project, "app").uncaught == 2


def test_examples_that_are_graded_wrongly_are_faults_of_the_grader(project):
    examples = {
        "must_pass": [{"case": "c000", "output": "Yes!"}, {"case": "c000", "output": {"answer": "Yes, it is."}}],
        "must_fail": [
            {"case": "c000", "output": "no"},
            {"case": "c000", "output": "yes?"},
            {"case": "c000", "output": "no", "check": "abstention"},
        ],
    }
    project.define(yes_cases(1), checks=[{"type": "exact_match"}, {"type": "abstention"}], examples=examples)
    project.record("app", {"c000": "yes"})
    result = audit(project, "app")

    assert (result.verdict, result.uncaught, result.examples) == ("fail", 0, 5)
    assert {example.place: example.reason for example in result.wrong_examples} == {
        "examples.must_pass[1]": "exact_match rejects it: the answer matches no reference",
        "examples.must_fail[1]": "no check fails it",
        "examples.must_fail[2]": "abstention does not fail it, only exact_match",
    }


def test_with_nothing_to_corrupt_the_result_is_inconclusive(refund):
    result = audit(refund, "broken")
    assert (result.verdict, result.cases, result.passing) == ("inconclusive", 3, 0)


def test_held_out_cases_are_used_only_when_asked_for_and_never_shown(project):
    project.define([*yes_cases(2), {"id": "secret", "question": "?", "split": "holdout"}], checks=[])
    project.record("app", dict.fromkeys(["c000", "c001", "secret"], "yes"))
    asked = audit(project, "app", splits=["regression", "holdout"])

    assert asked.corrupted == 3
    assert "secret" not in asked.model_dump_json()
    assert audit(project, asked.run_id).corrupted == 2
    assert audit(project, asked.run_id, limit=1).corrupted == 1


@pytest.mark.parametrize(
    ("case", "options", "message"),
    [
        ("absent", {}, r"must_pass\[0\]: the dataset has no case 'absent'"),
        ("secret", {}, "held-out"),
        ("c000", {"system": "ap"}, "did you mean 'app'"),
        ("c000", {"ignore": ["extra_fields"]}, "did you mean 'extra_field'"),
    ],
)
def test_bad_input_is_refused_before_any_call(project, case, options, message):
    cases = [*yes_cases(1), {"id": "secret", "question": "?", "split": "holdout"}]
    project.define(cases, examples={"must_pass": [{"case": case, "output": "yes"}]})
    project.record("app", {"c000": "yes"})

    with pytest.raises(InputError, match=message):
        audit(project, **{"system": "app"} | options)
    assert project.sql("SELECT count(*) FROM runs") == [(0,)]


def test_an_invented_marker_is_tried_where_citations_are_inline(project):
    case = {"id": "a", "question": "?", "required_facts": ["14 days"], "context": [{"id": "policy", "text": "14 days"}]}
    project.define([case], checks=[{"type": "required_facts"}], output={"citations": "inline"})
    project.record("app", {"a": "<think>14 days?</think> It is 14 days [1]."})
    assert uncaught(audit(project, "app")) == {("invented_citation", "$")}

    project.define(checks=[{"type": "required_facts"}, {"type": "citations", "match": "within"}])
    assert uncaught(audit(project, "app")) == set()


def test_calls_are_corrupted_in_any_shape_and_the_rest_of_a_conversation_is_kept(project):
    labels = {"expected_tools": [call("refund", order=7)], "forbidden_tools": ["delete_*"], "required_facts": ["done"]}
    turns = [{"say": "Hi.", "required_facts": ["hello"]}, "Refund 7."]
    checks = [{"type": "tool_calls", "only": ["refund"], "arguments": "subset"}]
    checks += [{"type": "forbidden_tools"}, {"type": "required_facts"}]
    project.define([{"id": "a", "question": "?", **labels}, {"id": "b", "turns": turns, **labels}], checks=checks)
    told = {"messages": [calls("refund", order=7, note="late"), returns("ok"), says("Done.")]}
    project.record("app", {"a": told, "b": [made("find", answer="Hello."), made(call("refund", order=7))]})
    result = audit(project, "app")

    assert uncaught(result) == {
        *(("dropped_call", "find"), ("repeated_call", "find")),
        *(("changed_argument", "refund.note"), ("extra_field", "$")),
    }
    rows = {(row.kind, row.path): row for row in result.corruptions}
    for place, check in {
        ("dropped_call", "refund"): "tool_calls",
        ("repeated_call", "refund"): "tool_calls",
        ("changed_argument", "refund.order"): "tool_calls",
        ("forbidden_call", "delete_*"): "forbidden_tools",
        ("dropped_fact", "$.answer"): "required_facts",
    }.items():
        assert (rows[place].caught, rows[place].caught_by) == (2, [check])
    assert rows["dropped_call", "find"].missed[0].corrupted == 'refund({"order":7})'


def test_near_misses_of_a_number_and_an_option_are_tried_inside_the_reasoning(project):
    cases = [
        {"id": "sum", "question": "?", "expected": 18, "category": "sum"},
        {"id": "pick", "question": "?", "expected": "B", "category": "pick"},
    ]
    checks = [
        {"type": "number", "tolerance": 500, "when": {"category": "sum"}},
        {"type": "choice", "options": ["A", "B"], "when": {"category": "pick"}},
    ]
    project.define(cases, checks=checks, output={"extract": r"answer is \(?(\w+)"})
    project.record("app", {"sum": "9 * 2, so the answer is 18.", "pick": "A is out, so the answer is (B)."})

    done = project.command("test-grader", "suite.yaml", "--system", "app", "--json")

    found = {each["kind"]: (each["caught"], each["tried"]) for each in json.loads(done.stdout)["corruptions"]}
    assert [found[kind] for kind in ("changed_number", "changed_option", "hedged_answer")] == [(0, 1), (1, 1), (2, 2)]


def test_json_that_is_extracted_from_prose_is_corrupted_field_by_field(project):
    cases = [{"id": "a", "question": "?", "expected": {"a": 1}}]
    project.define(cases, checks=[{"type": "equals", "path": "$.a"}], output={"extract": r"\{.*\}"})
    project.record("app", {"a": 'Here: {"a": 1, "b": 2}'})
    assert {path for kind, path in uncaught(audit(project, "app")) if kind == "changed_value"} == {"$.b"}
