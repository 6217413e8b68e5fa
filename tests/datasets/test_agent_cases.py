import json

import pytest
from passline.lib.datasets.canonical import stored_case

from support.formats import WRITERS

LOOKUP = {"name": "lookup_order", "arguments": {"order_id": "1234"}}
CALL = {"id": "c1", "type": "function", "function": {"name": "lookup_order", "arguments": "{}"}}
CASE = {
    "id": "late-return",
    "turns": [{"say": "My kettle broke.", "behavior": "clarify"}, {"say": "Order 1234.", "required_facts": ["sorry"]}],
    "tool_results": {"issue_refund": {"ok": True}},
    "expected_tools": [LOOKUP],
    "forbidden_tools": ["issue_refund", "delete_*"],
}


@pytest.mark.parametrize("ending", WRITERS)
def test_a_conversation_is_the_same_case_in_every_format(read, ending):
    assert read.version(f"cases.{ending}", WRITERS[ending]([CASE])) == read.version("clean.jsonl", [CASE])


def test_what_the_user_says_is_an_input_and_the_labels_of_turns_and_tools_are_not():
    def changes(**fields):
        before, after = stored_case(CASE), stored_case(CASE | fields)
        return [name for name in ("input_hash", "content_hash") if before[name] != after[name]]

    assert stored_case(CASE)["turns"] == ["My kettle broke.", "Order 1234."]
    assert changes(turns=["My kettle broke.", "Order 1234."]) == ["content_hash"]
    assert changes(expected_tools=[]) == changes(expected_tools=None) == changes(forbidden_tools=[]) == ["content_hash"]
    assert changes(turns=CASE["turns"][::-1]) == changes(tool_results={"a": 1}) == ["input_hash", "content_hash"]


def test_expected_tools_may_be_names_alone_and_arguments_go_by_their_usual_names():
    def stored(given):
        return json.loads(stored_case(CASE | {"expected_tools": given})["expected_tools"])

    assert stored("a, b") == stored(["a", {"name": "b"}]) == [{"name": "a"}, {"name": "b"}]
    assert stored({"name": "a", "kwargs": {"n": None}}) == [{"name": "a", "arguments": {"n": None}}]
    assert stored("[]") == []


def test_the_last_turn_gives_the_case_its_behavior():
    assert stored_case({"id": "a", "turns": [{"say": "Hi", "behavior": "clarify"}]})["behavior"] == "clarify"


def test_messages_may_hold_earlier_calls_and_results_in_either_shape():
    messages = [
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "late"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c2", "name": "a", "input": {"n": None}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c2", "content": "ok"}]},
    ]
    dumped = [messages[0] | {"content": None, "refusal": None, "annotations": []}, *messages[1:]]
    assert json.loads(stored_case({"id": "a", "messages": dumped})["messages"]) == messages


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"question": "?"}, "not both"),
        ({"forbidden_tools": ["wipe, refund"]}, "not one tool's name"),
        ({"forbidden_tools": "wipe/refund"}, "not one tool's name"),
        ({"turns": [{"say": "Hi", "forbidden_tools": ["wipe refund"]}]}, "not one tool's name"),
        ({"forbidden_tools": ["delete_.*"]}, "regular expression"),
        ({"turns": [{"say": "Hi", "critical": True}]}, "belongs to the whole case"),
        ({"turns": [{"say": "Hi", "required_fact": "a"}]}, "required_facts"),
        ({"turns": [{"say": "Hi", "behavior": "clarify"}], "behavior": "answer"}, "last turn gives another"),
        ({"expected_tools": [LOOKUP | {"args": {}}]}, "unknown key 'args'"),
        ({"messages": [{"role": "tool", "content": "a"}]}, "tool_call_id"),
        ({"messages": [{"role": "user"}]}, "needs 'content'"),
        ({"messages": [{"role": "user", "content": [{"type": "image"}]}]}, "a block's type is 'image'"),
    ],
)
def test_a_case_that_could_be_misread_is_refused(fields, problem):
    with pytest.raises(ValueError, match=problem):
        stored_case(CASE | fields)
