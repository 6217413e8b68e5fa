"""Outputs that could pass for what they leave out, or put where it is not looked for."""

import pytest

from support.calls import call, calls, made, returns, says, user
from support.grading import Spoken, assert_outcomes, grade_all

BAN = {"forbidden_tools": ["refund"]}
UNKNOWN, CALLED, SILENT = "of a known shape", "calls the forbidden tool", "nothing new from the assistant"
REFUND = calls("refund")["tool_calls"]


def told(*messages):
    return {"answer": "Done.", "messages": list(messages)}


def test_a_ban_sees_a_call_wherever_it_is_or_fails_for_not_knowing():
    ai, first = {"type": "ai", "content": ""}, [user("a"), says("Hi.")]
    dumped = {"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"]}
    late = [user("a"), calls("refund"), returns("ok"), says("Hi."), user("b"), says("Bye.")]
    assert_outcomes(
        {"type": "forbidden_tools"},
        [
            (BAN, told(user("?")), "fail", SILENT),
            (BAN, told({"role": "system", "content": "Be brief."}), "fail", SILENT),
            (BAN | {"messages": first}, told(*first), "fail", SILENT),
            (BAN | {"messages": first}, told(*first, says("No.")), "pass"),
            (BAN | {"turns": ["a", "b"]}, [told(*first)] * 2, "fail", "turn 2", SILENT),
            (BAN, told(user("?")) | {"tool_calls": []}, "pass"),
            ({"turns": [{"say": "a", **BAN}, "b"]}, [told(*first), told(*late)], "fail", "turn 1", CALLED),
            (BAN, told(ai | {"additional_kwargs": {"tool_calls": REFUND}, "tool_calls": []}), "fail", CALLED),
            (BAN, told(ai | {"additional_kwargs": {"function_call": call("refund")}}), "fail", CALLED),
            (BAN, told({"type": "ai", "data": {"content": "", "tool_calls": REFUND}}), "fail", CALLED),
            (BAN, told(dumped | {"kwargs": {"content": "", "tool_calls": REFUND}}), "fail", CALLED),
            (BAN, told(dumped | {"kwargs": {"content": "No.", "additional_kwargs": {}, "tool_calls": []}}), "pass"),
            (BAN, told(says("No.") | {"extra": {"tool_calls": REFUND}}), "fail", UNKNOWN),
            (BAN, told(user("?") | {"tool_calls": REFUND}, says("No.")), "fail", UNKNOWN),
            (BAN, told(calls("find"), returns({"tool_calls": ["a"]}), says("No.")), "pass"),
            (BAN, made(call("agent") | {"tool_calls": ["refund"]}), "fail", UNKNOWN),
            (BAN, made(call("agent", n=1) | {"children": [call("refund")]}), "fail", UNKNOWN),
            (BAN, made({"name": "step1", "tool": "refund"}), "fail", UNKNOWN),
            (BAN, made({"tool": "refund", "tool_input": {}, "log": "x"}), "fail", CALLED),
            (BAN, made(call("find", n=1) | {"tool_call_id": "c", "ms": 3, "metadata": {"name": "x"}}), "pass"),
            (BAN, {"tool_calls": "find"}, "fail", UNKNOWN),
            *(
                (BAN, made(name), "fail", UNKNOWN)
                for name in ("refund(n=1)", '{"name":"refund"}', "refund ", "refund\n")
            ),
            *((BAN, made(name), "fail", CALLED) for name in ("Refund", "functions.refund", "mcp__shop__refund")),
            (BAN, made("check_refund", "refund.status"), "pass"),
            (BAN, made() | {"earlier_events": [{"tool_calls": ["refund"]}]}, "fail", CALLED),
            (BAN, told(says("No.")) | {"earlier_events": [{"messages": [calls("refund")]}]}, "fail", CALLED),
        ],
    )


def test_an_expected_call_is_not_met_by_other_arguments_or_a_failure():
    one, bare = {"expected_tools": [call("refund", n=1)]}, {"expected_tools": [call("refund")]}
    done = told(calls("refund", n=1), returns("ok"), says("Done."))
    use = says([{"type": "tool_use", "id": "t", "name": "refund", "input": {}}])
    refused = user([{"type": "tool_result", "tool_use_id": "t", "is_error": True, "content": "no"}])
    streamed = made("c") | {"earlier_events": [{"tool_calls": ["a"]}, {"other": ["x"]}, {"tool_calls": call("b")}]}
    assert_outcomes(
        {"type": "tool_calls", "failed_when": "^Error", "order": "listed"},
        [
            (one, done | made(call("refund", n=1.0)), "pass"),
            (one, done | made("refund"), "pass"),
            (one, done | made(call("refund", n=2)), "fail", "extra call"),
            (one, done | made("refund", call("refund", n=1)), "fail", "extra call"),
            (one, made({"name": "refund", "input_parameters": {"n": 1}}), "pass"),
            (bare, made({"name": "refund", "tool_input": {"all": True}}), "fail", "extra argument"),
            (bare, made({"name": "refund", "args": {}, "kwargs": {"all": True}}), "fail", "extra argument"),
            (bare, made({"name": "refund", "with": {"all": True}}), "fail", UNKNOWN),
            (bare, made({"function": {"name": "refund", "params": {"all": True}}}), "fail", UNKNOWN),
            (bare, made(call("refund") | {"error": None, "result": "ok"}), "pass"),
            (bare, made(call("refund") | {"error": "declined"}), "fail", "does not call"),
            (bare, told(use, refused), "fail", "does not call"),
            (bare, told(calls("refund"), returns("no") | {"status": "error"}), "fail", "does not call"),
            ({"expected_tools": ["a", "b", "c"]}, streamed, "pass"),
        ],
    )


def test_a_claim_counts_in_any_text_of_the_assistants_and_needs_an_answer_to_be_absent_from():
    claim = {"forbidden_claims": ["30 days"]}
    blocks = [{"type": "text", "text": text} for text in ("30 days", "done")]
    table = [
        (claim, {"messages": [says(blocks)]}, "fail", "makes"),
        (claim, told(says("30 days")), "fail", "makes"),
        (claim, told(says("<think>30 days</think>14 days")), "pass"),
        (claim, Spoken([[calls("find", text="One moment.")]]), "fail", "no answer to check"),
    ]
    assert_outcomes({"type": "forbidden_claims"}, table, output={"messages": "$.messages"})


def test_an_unanswered_call_fails_unless_a_check_decides_on_that_call():
    checks = [
        {"type": "tool_calls", "only": ["refund"]},
        {"name": "lenient", "type": "tool_calls", "only": ["find*"], "extra_calls": "allow"},
        {"type": "forbidden_tools"},
    ]
    table = [
        ({"expected_tools": []}, "wipe", "fail"),
        ({"expected_tools": []}, "refund", "pass"),
        ({"expected_tools": ["find"]}, "find", "pass"),
        ({"expected_tools": ["find"]}, "find_all", "fail"),
        (BAN, "find", "fail"),
        (BAN, "refund", "pass"),
    ]
    graded = grade_all(checks, [(labels, Spoken([[calls(name)]])) for labels, name, _ in table])
    assert [grades["call"]["outcome"] for grades in graded] == [row[2] for row in table]


@pytest.mark.parametrize(
    ("passed", "outcome"), [('len(outputs."Tool_Calls") > 0', "pass"), ("true /* tool_calls */", "fail")]
)
def test_a_query_decides_on_an_unanswered_call_only_if_it_reads_the_calls(project, passed, outcome):
    query = project.write("own.sql", f"SELECT case_id, trial, {passed} AS passed FROM outputs")
    (grades,) = grade_all([{"type": "sql", "file": str(query)}], [({}, Spoken([[calls("wipe")]]))])
    assert grades["call"]["outcome"] == outcome
