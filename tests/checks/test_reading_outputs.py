"""The rules that hold for every check."""

import pytest
from passline.lib.suites.loading import load_suite
from passline.schemas.errors import InputError

from support.grading import assert_outcomes, grade_all

STRUCTURE = {"type": "structure", "fields": {"answer": "str"}}


def outcomes(grades):
    return {name: (row["outcome"], row["score"]) for name, row in grades.items()}


def test_a_failed_call_or_structure_fails_alone_and_the_other_checks_score_nothing():
    checks = [{"type": "token_f1"}, STRUCTURE]
    examples = [({"answers": ["yes"]}, output) for output in (None, {"answer": "yes", "x": 1}, {"answer": "yes"})]
    failed_call, misshapen, right = map(outcomes, grade_all(checks, examples))

    assert failed_call == {"call": ("fail", 0), "structure": ("skipped", 0), "token_f1": ("skipped", 0)}
    assert misshapen == {"call": ("pass", 1), "structure": ("fail", 0), "token_f1": ("skipped", 0)}
    assert right == {"call": ("pass", 1), "structure": ("pass", 1), "token_f1": ("scored", 1)}


def test_a_mistyped_path_cannot_satisfy_a_check_that_looks_for_something_bad():
    labels = {"allowed_ids": ["a"], "forbidden_claims": ["30 days"]}
    output = {"answer": "fine", "citations": ["a"], "sources": ["secret"]}
    checks = [{"type": "access"}, {"type": "forbidden_claims"}, {"type": "regex", "pattern": "x", "match": "never"}]
    (grades,) = grade_all(checks, [(labels, output)], output={"retrieved": "$.surces", "answer": "$.text"})

    assert {name: row["reason"] for name, row in grades.items() if row["outcome"] == "fail"} == {
        "access": "the output has nothing at $.surces",
        "forbidden_claims": "the output has nothing at $.text",
        "regex": "the output has nothing at $.text",
    }


def test_ids_are_read_from_strings_integers_and_objects():
    labels = {"relevant_ids": ["7", 'a","b']}
    assert_outcomes(
        {"type": "citations"},
        [
            (labels, {"r": {"sources": [{"doc": "7"}, {"doc": 'a","b'}]}}, "pass"),
            (labels, {"r": {"sources": [7, 'a","b']}}, "pass"),
            (labels, {"r": {"sources": ["7", 'a","b']}}, "pass"),
            (labels, {"r": {"sources": ["7", "a", "b"]}}, "fail"),
            (labels, {"r": {"sources": [{"id": "7"}, 'a","b']}}, "fail", "not a list of ids"),
            (labels, {"r": {"sources": [7.0, 'a","b']}}, "fail", "not a list of ids"),
        ],
        output={"citations": "$.r.sources[*].doc"},
    )


def test_fenced_json_is_refused_with_a_reason_that_names_the_option():
    assert_outcomes(STRUCTURE, [({}, '```json\n{"answer": "a"}\n```', "fail", "output.code_fence")])


def test_the_code_fence_option_accepts_a_fence_that_is_the_whole_output():
    assert_outcomes(
        STRUCTURE,
        [
            ({}, '```json\n{"answer": "a"}\n```', "pass"),
            ({}, ' ```JSON\r\n{"answer": "has ``` inside"}\r\n```\n', "pass"),
            ({}, '```{"answer": "a"}```', "pass"),
            ({}, {"answer": "a"}, "pass"),
            ({}, 'It is 30 days.\n```json\n{"answer": "a"}\n```', "fail"),
            ({}, '```json\n{"answer": "a"}\n```\n```json\n{"answer": "b"}\n```', "fail"),
            ({}, '```json\n{"answer": "a", "answer": "b"}\n```', "fail", "more than once"),
        ],
        output={"code_fence": True},
    )


def test_a_grade_that_does_not_pass_carries_its_cause_and_counts_its_faults():
    checks = [{"type": kind} for kind in ("required_facts", "citations", "access")]
    checks += [{"type": "recall", "min": 1}, {"type": "equals", "path": "$.days"}]
    checks += [{"type": "structure", "fields": {"id": "int", "n": "int"}, "allow_extra": True}]
    labels = {"required_facts": ["a", "b", "c"], "relevant_ids": ["x"], "allowed_ids": ["x"], "expected": {"days": 1}}
    shape = {"id": 1, "n": 1}
    outputs = [
        shape | {"answer": "a b c", "citations": ["x"], "retrieved": ["x"], "days": 1},
        shape | {"answer": "a", "citations": ["y"], "retrieved": ["y", "z"], "days": "has nothing at $"},
        shape | {"citations": 1, "retrieved": 1},
        {},
        None,
    ]
    graded = grade_all(checks, [(labels, output) for output in outputs])
    names = [check["type"] for check in checks]

    assert [[grades[name]["cause"] for name in names] for grades in graded] == [
        [None] * 6,
        ["wrong", "wrong", "wrong", "too_low", "wrong", None],
        ["missing_part", "not_ids", "not_ids", "not_ids", "missing_part", None],
        ["wrong_shape"] * 6,
        ["call_failed"] * 6,
    ]
    assert [graded[1][name]["faults"] for name in names] == [2, 2, 2, None, None, None]
    assert graded[3]["structure"]["faults"] == 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"checks": [{"type": "recall", "k": 0}]}, "k: should be greater"),
        ({"checks": [{"type": "recall", "k": True}]}, "k: should be a valid integer"),
        ({"checks": [{"type": "json_schema"}]}, "either 'schema' or 'file'"),
        ({"checks": [{"type": "citations", "allow_uncited": True}]}, "only with match: within"),
        ({"output": {"phrases": {"clarify": ["?"]}}}, "needs a word or a number"),
        ({"examples": {"must_fail": [{"case": "a", "output": "", "check": "exact"}]}}, "names no check 'exact'"),
    ],
)
def test_settings_that_would_mislead_are_refused(project, keys, message):
    project.define(**keys)
    with pytest.raises(InputError, match=message):
        load_suite(project.suite)
