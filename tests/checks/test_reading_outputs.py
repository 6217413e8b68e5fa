"""The rules that hold for every check."""

import shutil

import pytest
from passline.lib.checks.grader import Grader
from passline.lib.suites.loading import load_suite
from passline.schemas.errors import InputError
from passline.schemas.suite import Suite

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


def version(checks, **keys):
    return Grader(Suite.model_validate({"name": "a", "dataset": "a", "checks": checks, **keys})).version


def test_the_version_follows_whatever_can_change_a_grade_and_nothing_else():
    recall = {"type": "recall", "k": 3}
    versions = [
        version([recall]),
        version([recall | {"k": 4}]),
        version([recall | {"min": 0.5}]),
        version([recall], output={"code_fence": True}),
        version([recall], output={"phrases": {"abstain": "no idea"}}),
    ]

    assert len(set(versions)) == len(versions)
    assert version([recall], name="b", examples={"must_pass": [{"case": "a", "output": "b"}]}) == versions[0]


def test_the_version_follows_the_text_of_a_checks_file_and_not_its_folder(project, tmp_path_factory):
    project.define(checks=[{"type": "sql", "file": "own.sql"}, {"type": "json_schema", "file": "schema.json"}])
    query = "SELECT case_id, trial, true AS passed\nFROM outputs\n"
    project.write("own.sql", query)
    project.write("schema.json", '{"type": "object"}')
    copy = shutil.copytree(project.folder, tmp_path_factory.mktemp("elsewhere") / "copy")
    (copy / "own.sql").write_bytes(b"\xef\xbb\xbf" + query.replace("\n", "\r\n").encode())
    versions = [Grader(load_suite(project.suite).suite).version]

    assert Grader(load_suite(copy).suite).version == versions[0]
    for name, text in (("own.sql", query.replace("true", "false")), ("schema.json", '{"type": "array"}')):
        project.write(name, text)
        versions.append(Grader(load_suite(project.suite).suite).version)
    assert len(set(versions)) == 3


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
