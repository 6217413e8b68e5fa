"""`when` holds a check to some of the cases."""

from support.grading import Spoken, assert_outcomes, grade_all, notes_on

SHORT = {"type": "regex", "pattern": "(?s).{1,5}", "match": "whole"}
LONG = "far too long"


def test_a_case_must_match_each_key_by_any_of_its_values():
    assert_outcomes(
        SHORT | {"when": {"category": ["sms", "it's -- $tags"], "tags": "eu"}},
        [
            ({"category": "sms", "tags": ["eu", "new"]}, LONG, "fail"),
            ({"category": "it's -- $tags", "tags": ["eu"]}, "ok", "pass"),
            ({"category": "sms", "tags": ["eu"]}, None, "skipped"),
            ({"category": "SMS ", "tags": ["EU"]}, LONG, "fail"),
            ({"category": "sms"}, LONG, "not_applicable", "`when`"),
            ({"category": "mail", "tags": ["eu"]}, LONG, "not_applicable"),
            ({}, None, "not_applicable"),
            ({"category": "mail", "turns": ["a", "b"]}, replies("a", LONG), "not_applicable"),
        ],
    )


def replies(*texts):
    return Spoken([[{"role": "assistant", "content": reply}] for reply in texts])


def test_a_mistyped_when_never_switches_a_check_off_unseen():
    assert_outcomes(SHORT | {"when": {"category": "smss"}}, [({"category": "sms"}, LONG, "error", "no case")])
    check = SHORT | {"when": {"category": ["sms", "chatt"]}}
    assert notes_on([check], [({"category": "sms"}, "ok"), ({"category": "chat"}, LONG)]) == [
        "No case has the category 'chatt', which `when` of the check regex names."
    ]


def test_a_structure_check_screens_only_its_own_cases():
    checks = [{"type": "structure", "fields": {"a": "int"}, "when": {"tags": "json"}}, SHORT]
    inside, outside = grade_all(checks, [({"tags": ["json"]}, "ok"), ({}, "ok")])
    assert (inside["regex"]["outcome"], outside["regex"]["outcome"]) == ("skipped", "pass")


def test_an_unanswered_call_is_graded_only_where_its_check_applies():
    stopped = Spoken(
        [[{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "pay", "arguments": "{}"}}]}]]
    )
    labels = {"expected_tools": ["pay"]}
    graded = grade_all(
        [{"type": "tool_calls", "when": {"category": "a"}}],
        [(labels | {"category": "a"}, stopped), (labels | {"category": "b"}, stopped)],
    )
    assert [grades["call"]["outcome"] for grades in graded] == ["pass", "fail"]


def test_moving_a_case_out_of_a_critical_checks_when_is_a_loss(project):
    def cases(second):
        return [
            {"id": id, "question": id, "answers": ["ok"], "category": name}
            for id, name in (("a", "sms"), ("b", second))
        ]

    project.define(cases("sms"), checks=[SHORT | {"critical": True, "when": {"category": "sms"}}])
    project.record("old", {"a": "ok", "b": "ok"})
    project.record("new", {"a": "ok", "b": LONG})
    baseline = project.evaluate("old").candidate.run_id
    project.define(cases("mail"))

    comparison = project.evaluate("new", baseline)

    assert comparison.verdict == "inconclusive"
    assert comparison.suite_changes.cases_relabelled.model_dump() == {"count": 1, "critical": 1, "names": ["b"]}


def test_a_run_names_the_cases_whose_expected_value_no_check_reads(project):
    cases = [{"id": key, "question": key, "expected": {key: 1}} for key in ("total", "totl")]
    project.define(
        cases, checks=[{"type": "equals", "path": "$.total"}, {"type": "structure", "fields": {"total": "int"}}]
    )
    project.record("app", {"total": {"total": 1}, "totl": {"total": 9}})
    assert "No check applies to the `expected` or `answers` of 1 case: totl." in project.evaluate("app").notes
