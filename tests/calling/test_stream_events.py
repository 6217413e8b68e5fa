"""Nothing that a stream holds is lost, and what is not understood is no success."""

import asyncio
import json

import pytest
from passline.lib.systems.anthropic import read_message
from passline.lib.systems.http_stream import ApplicationStream
from passline.lib.systems.openai import CompletionStream
from passline.lib.systems.pieces import AnswerPieces, Pieces
from passline.lib.systems.replies import Draft
from passline.lib.systems.responses import ResponseStream, read_response
from passline.lib.systems.running import Runner
from passline.schemas.systems import HttpSystem

from support.endpoint import frames

A, B, DONE = frames({"t": "a"}), frames({"t": "b"}), frames(("done", {}))


def fed(stream, text):
    return stream.draft.complete(stream.feed(text.encode()) or stream.end(), 0)


def read(body, **paths):
    settings = HttpSystem(type="http", url="http://127.0.0.1:9", stream={"text": "$.t", "done": "done"} | paths)
    return fed(ApplicationStream(Draft(), settings), body)


@pytest.mark.parametrize(
    ("rest", "status", "cause"),
    [
        ('error: {"code": 429, "message": "slow"}\n\n' + DONE, "rate_limited", "slow"),
        ('{"error": "boom"}\n\n' + DONE, "http_error", "boom"),
        ('{"error": "boom"}', "http_error", "boom"),
        ("Traceback (most recent call last):\n  boom\n\n" + DONE, "malformed", "last):\n  boom"),
        ("boom\n" + DONE, "malformed", "boom"),
        ("boom\n", "malformed", "boom"),
        ("dat", "connection_error", "in the middle"),
        (frames(("Error", {"message": "boom"})) + DONE, "http_error", "boom"),
        (frames({"type": "RUN_ERROR", "message": "boom"}) + DONE, "http_error", "boom"),
        (frames({"errors": [{"message": "boom"}]}) + DONE, "http_error", "boom"),
        (frames(("done", {"status": "error", "message": "boom"})), "http_error", "boom"),
        (frames({"done": True, "done_reason": "length"}), "truncated", "done_reason: length"),
        (frames({"finish_reason": "content_filter"}) + DONE, "refused", "filtered"),
        (frames(("status", {"done": True})), "connection_error", "before its closing event"),
    ],
)
def test_a_failure_in_a_stream_fails_the_call_and_keeps_the_text(rest, status, cause):
    reply = read(A + rest)
    assert (reply.status, reply.output) == (status, "a")
    assert cause in reply.error


@pytest.mark.parametrize(
    ("body", "paths", "answer", "reasoning"),
    [
        (A + ": hi\nid: 1\nretry: 5\n \n\n" + frames({"errors": []}) + B + DONE, {}, "ab", None),
        (A + frames(("tool_error", {}), ("step", {"status": "failed"})) + B + DONE, {}, "ab", None),
        (A + frames(("status", {"done": True}), ("step", {"type": "done"})) + B + DONE, {}, "ab", None),
        (frames({"type": "status", "done": True}) + A + frames(("message", {"done": True})), {}, "a", None),
        (frames(("chunk", {"t": "a"}), ("chunk", {"done": True})), {}, "a", None),
        (frames(("chunk", {"t": "a"}), ("chunk", {"type": "done"})), {}, "a", None),
        (frames(("SAY", {"t": "a"}), ("step", "done"), ("Say", {"t": "b"}), ("Done", {"type": "x"})), {"event": "say"}, "ab", None),
        (A + frames(("end", "[DONE]")), {"done": "[DONE]"}, "a", None),
        (frames({"type": "reasoning-delta", "t": "h"}, ("thinkingDelta", {"t": "m"})) + A + DONE, {}, "a", "hm"),
        (frames("or", ' "30"', ",", '"x"', " {}", {"n": 1}) + DONE, {"text": "$"}, 'or "30","x" {}', None),
        ('data: {"t": "a\\ud83d"}\n\ndata: {"t": "\\ude00\\ud83d"}\n\n' + DONE, {}, "a😀\ufffd", None),
    ],
)  # fmt: skip
def test_only_the_answers_own_events_give_its_text_and_its_end(body, paths, answer, reasoning):
    reply = read(body, **paths)
    assert (reply.status, json.loads(reply.output), reply.reasoning) == ("ok", {"answer": answer}, reasoning)


@pytest.mark.parametrize(
    ("reported", "parts"),
    [
        ([["x"], ["x", "y"], ["y", "x"], None], {"retrieved": ["y", "x"]}),
        ([["x"], ["y"], ["y", "x"]], {"retrieved": ["y", "x"]}),
        ([["x"], ["y"]], {"retrieved": ["y"], "earlier_events": [{"retrieved": ["x"]}]}),
        ([["x"], ["y"], ["x"]], {"retrieved": ["x"], "earlier_events": [{"retrieved": ["x"]}, {"retrieved": ["y"]}]}),
        ([[{"id": 1}], [{"id": 1, "result": 2}]], {"retrieved": [{"id": 1, "result": 2}]}),
        ([["x"], []], {"retrieved": [], "earlier_events": [{"retrieved": ["x"]}]}),
        (["x", ["y"]], {"retrieved": ["y"], "earlier_events": [{"retrieved": "x"}]}),
        ([None], {"retrieved": None}),
        ([], {"retrieved": {"no_event_has": "$.s"}}),
    ],
)
def test_a_field_is_its_last_value_and_no_id_is_lost(reported, parts):
    reply = read(frames(*({"s": each} for each in reported)) + A + DONE, fields={"retrieved": "$.s", "other": "$.o"})
    assert json.loads(reply.output) == {"answer": "a", **parts}


def test_a_models_bad_ending_is_not_undone_by_what_follows():
    said, cut, stop = ({"choices": [{"delta": {"content": "a"}, "finish_reason": r}]} for r in (None, "length", "stop"))
    failed = frames(said) + 'error: {"code": 500, "message": "x"}\n\n' + frames("[DONE]")
    assert fed(CompletionStream(Draft()), failed).status == "http_error"
    assert fed(CompletionStream(Draft()), frames(cut, stop, "[DONE]")).status == "truncated"


def test_a_responses_messages_stay_apart_and_each_has_to_be_whole():
    def read_messages(*messages):
        output = [
            {"type": "message", "status": status, "content": [{"type": "output_text", "text": text}]}
            for text, status in messages
        ]
        return read_response({"status": "completed", "output": output}, "")

    assert read_messages(("Or", "completed"), ("30 days", "completed")).output == "Or\n\n30 days"
    assert read_messages(("Or", "incomplete")).status == "truncated"


async def later(pieces):
    for piece in pieces:
        yield piece


def returned(result, pieces):
    runner = Runner(1000)
    try:
        return asyncio.run(runner.reply(lambda: result, pieces, runner.as_text))
    finally:
        runner.close()


@pytest.mark.parametrize("generator", [iter, later])
@pytest.mark.parametrize(
    ("pieces", "status", "expected"),
    [
        ([None, "3", "0", None], "ok", "30"),
        (["3", {"s": ["x"]}, "0", {"answer": "30"}], "ok", '{"answer":"30","s":["x"]}'),
        ([{"s": ["x"]}, "3", {"s": []}], "ok", '{"answer":"3","s":[],"earlier_events":[{"s":["x"]}]}'),
        (["3", {"answer": "4"}], "malformed", "'answer' is not its joined text"),
        ([{"delta": "3"}, {"delta": "0"}], "malformed", "no text, only mappings with delta"),
        ([{"id": "a"}, 7], "ok", '[{"id":"a"},7]'),
        (["3", 0], "malformed", "neither text nor a mapping"),
        (["3", b"0"], "malformed", "type bytes"),
        (["3", {"s": object()}], "malformed", "not JSON"),
        ([{"s": "x" * 600}] * 2, "too_large", "limit"),
    ],
)
def test_a_systems_generator_is_a_stream_and_its_text_never_a_list(generator, pieces, status, expected):
    reply = returned(generator(pieces), AnswerPieces(1000, Draft()))
    assert reply.status == status
    assert reply.output == expected if status == "ok" else expected in reply.error


@pytest.mark.parametrize("generator", [iter, later])
def test_a_generator_under_answer_is_joined_and_a_tools_rows_stay_a_list(generator):
    result = {"answer": generator(["3", "0"]), "retrieved": map(str, [1, 2])}
    assert returned(result, AnswerPieces(1000, Draft())).output == '{"answer":"30","retrieved":["1","2"]}'
    assert returned(generator([{"n": 1}, {"n": 2}]), Pieces(1000)).output == '[{"n":1},{"n":2}]'


def test_a_call_that_a_models_stream_gives_in_one_place_only_is_kept():
    items = [{"type": "function_call", "call_id": "a", "name": "pay"}, {"type": "message", "content": []}]
    events = [{"type": "response.output_item.done", "item": item} for item in items]
    events.append({"type": "response.completed", "response": {"output": items[1:]}})
    message = {"tool_calls": [{"id": "a", "function": {"name": "pay", "arguments": "{}"}}]}
    chunk = {"choices": [{"delta": {"content": "a"}, "message": message, "finish_reason": "stop"}]}
    replies = fed(ResponseStream(Draft()), frames(*events)), fed(CompletionStream(Draft()), frames(chunk))
    assert [[call.name for call in reply.calls] for reply in replies] == [["pay"], ["pay"]]


def test_anthropics_texts_are_one_where_they_touch_and_apart_around_another_block():
    first, second, third = ({"type": "text", "text": text} for text in ("3", "0 days", "Or not"))
    assert (
        read_message({"content": [first, second, {"type": "server_tool_use"}, third]}, "").output == "30 days\n\nOr not"
    )
