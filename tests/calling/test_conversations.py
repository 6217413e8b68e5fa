"""Turns are sent one at a time, with what was said before them."""

import json

import pytest
from aiohttp import web
from passline.lib.systems.shapes import for_anthropic, for_chat, for_responses
from passline.lib.systems.speakers import answer_in
from passline.schemas.errors import InputError
from passline.schemas.layout import OutputLayout

from support.endpoint import completion

CASE = {"id": "a", "turns": [{"say": "one", "forbidden_claims": ["LABEL"]}, "two"], "answers": ["yes"]}


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def test_a_model_gets_each_turn_through_its_prompt_after_its_own_replies(project, endpoint):
    system = {"type": "openai", "base_url": endpoint.url, "model": "m", "system_prompt": "From {{ question }}"}
    project.define(
        [CASE | {"messages": [assistant("Hello")]}], {"live": system | {"prompt": "{{ turn }}: {{ question }}"}}
    )
    endpoint.reply = lambda _: completion(["no", "yes"][len(endpoint.requests) - 1], tool_calls=[], refusal=None)
    assert project.evaluate("live").candidate.passed == 1
    first = [{"role": "system", "content": "From one"}, assistant("Hello"), user("1: one")]
    assert [each.body["messages"] for each in endpoint.requests] == [first, [*first, assistant("no"), user("2: two")]]
    ((transcript, tokens, attempts),) = project.sql("SELECT transcript, input_tokens, attempts FROM outputs")
    assert [(turn["say"], turn["output"]) for turn in json.loads(transcript)] == [("one", "no"), ("two", "yes")]
    assert (tokens, attempts) == (200, 1)


def test_an_application_gets_one_session_a_trial_and_only_its_answers_back(project, endpoint):
    system = {"type": "http", "url": endpoint.url + "/{{ session }}", "concurrency": 1}
    project.define([CASE], {"live": system}, output={"answer": "$.text"})
    endpoint.reply = lambda _: {"text": "<think>hm</think> yes", "retrieved": ["d"]}
    assert project.evaluate("live", trials=2).candidate.passed == 1
    paths = [each.path for each in endpoint.requests]
    assert paths[0] == paths[1] != paths[2] == paths[3]
    assert [each.body for each in endpoint.requests[:2]] == [
        {"id": "a", "context": [], "question": "one", "messages": []},
        {"id": "a", "context": [], "question": "two", "messages": [user("one"), assistant("yes")]},
    ]


def test_a_turn_that_a_session_may_hold_is_not_sent_again(project, endpoint):
    cases = [CASE | {"id": name} for name in ("first", "busy", "broken")]
    body = {"id": "{{ id }}", "say": "{{ question }}", "session": "{{ session }}"}
    project.define(cases, {"live": {"type": "http", "url": endpoint.url, "body": body}})
    failures = {("first", "one"): 500, ("busy", "two"): 503, ("broken", "two"): 500}
    endpoint.reply = lambda r: web.Response(text="yes", status=failures.pop((r.body["id"], r.body["say"]), 200))
    project.evaluate("live")

    def asked(name):
        bodies = [each.body for each in endpoint.requests if each.body["id"] == name]
        sessions = list(dict.fromkeys(each["session"] for each in bodies))
        return [(each["say"], sessions.index(each["session"])) for each in bodies]

    assert asked("first") == [("one", 0), ("one", 1), ("two", 1)]
    assert asked("busy") == [("one", 0), ("two", 0), ("two", 0)]
    assert asked("broken") == [("one", 0), ("two", 0)]
    ((error, transcript),) = project.sql("SELECT error, transcript FROM outputs WHERE status <> 'ok'")
    assert error.startswith("turn 2: HTTP 500") and "not retried" in error
    assert [turn["output"] for turn in json.loads(transcript)] == ["yes", None]


def test_a_body_of_messages_alone_ends_with_the_turn_and_one_without_the_turn_is_refused(project, endpoint):
    bodies = {
        "chat": "{{ messages }}",
        "alone": "{{ question }}",
        "deaf": "{{ id }}",
        "early": "{{ question ~ turns }}",
    }
    project.define([CASE], {name: {"type": "http", "url": endpoint.url, "body": [x]} for name, x in bodies.items()})
    project.evaluate("chat")
    assert [each.body for each in endpoint.requests] == [
        [[user("one")]],
        [[user("one"), assistant("yes"), user("two")]],
    ]
    assert any("cannot know the earlier turns" in note for note in project.evaluate("alone").notes)
    for name, cause in (("deaf", "would send none of them"), ("early", "'turns' is undefined")):
        with pytest.raises(InputError, match=cause):
            project.evaluate(name)


def test_a_function_gets_the_session_and_the_turn_and_no_later_one(project):
    project.write("app.py", "def answer(case):\n    return {'answer': 'yes', 'got': case}")
    project.define([CASE | {"tool_results": {"refund": 1}}], {"app": {"type": "python", "function": "app:answer"}})
    assert project.evaluate("app").candidate.passed == 1
    one, two = (
        json.loads(turn["output"])["got"] for turn in json.loads(project.sql("SELECT transcript FROM outputs")[0][0])
    )
    assert one.keys() == {"id", "context", "question", "messages", "tool_results", "session", "turn"}
    assert two == one | {"question": "two", "turn": 2, "messages": [user("one"), assistant("yes")]}


def test_a_recording_has_one_reply_a_turn(project):
    outputs = {"whole": ["no", {"answer": "yes"}], "short": ["yes"], "long": ["yes"] * 3, "gap": [None, "yes"]}
    project.define([*(CASE | {"id": name} for name in outputs), {"id": "list", "question": "?", "answers": ["no"]}])
    project.record("rows", outputs | {"list": ["a", "b"]})
    assert project.evaluate("rows").candidate.passed == 1
    rows = {row[0]: row[1:] for row in project.sql("SELECT case_id, status, error, output, transcript FROM outputs")}
    assert {name: row[:2] for name, row in rows.items()} == {
        "whole": ("ok", None),
        "list": ("ok", None),
        "short": ("missing", "turn 2: the recording has no reply"),
        "gap": ("missing", "turn 1: the recorded reply is null"),
        "long": ("malformed", "the recording has 3 replies, and the case ends at turn 2"),
    }
    assert rows["list"][2:] == ('["a", "b"]', None)
    assert json.loads(rows["whole"][3]) == [
        {"say": "one", "output": "no", "reasoning": None, "messages": None},
        {"say": "two", "output": rows["whole"][2], "reasoning": None, "messages": None},
    ]


@pytest.mark.parametrize(
    ("output", "layout", "answer"),
    [
        (" plain", {}, " plain"),
        ('"quoted"', {}, "quoted"),
        ('<think>hm</think>{"answer": "a"}', {}, "a"),
        ('{"answer": "hm</think>a"}', {}, "a"),
        ("<think>hm</think>a", {"thinking": "keep"}, "<think>hm</think>a"),
        ('```json\n{"answer": "a"}\n```', {"code_fence": True}, "a"),
        ('{"label": "spam"}', {}, '{"label": "spam"}'),
    ],
)
def test_what_is_sent_back_is_what_a_user_saw(output, layout, answer):
    assert answer_in(output, OutputLayout(**layout)) == answer


FUNCTIONS = [{"name": "find", "arguments": '{"n": 1}'}, {"name": "find", "arguments": '{"n": 2}'}]
AS_CHAT = [
    assistant("Wait.")
    | {"tool_calls": [{"id": i, "type": "function", "function": f} for i, f in zip("ab", FUNCTIONS, strict=True)]},
    *({"role": "tool", "tool_call_id": id, "content": "found"} for id in "ab"),
]
USES = [{"type": "tool_use", "id": id, "name": "find", "input": {"n": n}} for n, id in enumerate("ab", 1)]
AS_ANTHROPIC = [
    assistant([{"type": "text", "text": "Wait."}, *USES]),
    user([{"type": "tool_result", "tool_use_id": id, "content": "found"} for id in "ab"]),
]


@pytest.mark.parametrize("messages", [AS_CHAT, AS_ANTHROPIC])
def test_earlier_calls_in_either_shape_reach_each_protocol_in_its_own(messages):
    assert for_chat(messages, "a") == AS_CHAT
    assert for_anthropic(messages, "a") == AS_ANTHROPIC
    assert for_responses(messages, "a") == [
        assistant("Wait."),
        *({"type": "function_call", "call_id": id, **function} for id, function in zip("ab", FUNCTIONS, strict=True)),
        *({"type": "function_call_output", "call_id": id, "output": "found"} for id in "ab"),
    ]


def test_a_last_message_of_results_is_no_question_and_a_call_that_cannot_be_sent_is_refused(project, endpoint):
    older = [{"role": "assistant", "function_call": FUNCTIONS[0]}, {"role": "function", "name": "find", "content": "x"}]
    cases = [{"id": "a", "messages": [user("Hi"), *AS_ANTHROPIC]}, {"id": "b", "messages": older}]
    project.define(cases, {"live": {"type": "anthropic", "base_url": endpoint.url, "model": "m", "concurrency": 1}})
    endpoint.reply = lambda _: {"content": []}
    project.evaluate("live")
    first, (use, result) = (each.body["messages"] for each in endpoint.requests)
    assert (first, use["content"][0]["id"]) == (cases[0]["messages"], result["content"][0]["tool_use_id"])

    older[0]["function_call"] = {"name": "find", "arguments": "{oops"}
    project.define(cases)
    with pytest.raises(InputError, match="case 'b' has arguments that are not a JSON object"):
        project.evaluate("live")
