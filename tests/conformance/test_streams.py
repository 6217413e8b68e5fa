"""Streams that the makers' SDKs recorded, against what those SDKs make of them."""

import json
from functools import cache
from itertools import cycle

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st
from passline.lib.systems.anthropic import MessageStream
from passline.lib.systems.openai import CompletionStream
from passline.lib.systems.replies import Draft
from passline.lib.systems.responses import ResponseStream

from support.services import public_data

READERS = {"chat": CompletionStream, "responses": ResponseStream, "anthropic": MessageStream}
SYSTEMS = {
    "chat": {"type": "openai"},
    "responses": {"type": "openai", "api": "responses"},
    "anthropic": {"type": "anthropic"},
}


@cache
def recorded():
    folder = public_data("streams")
    expected = json.loads((folder / "expected.json").read_text())
    assert expected.keys() == {path.relative_to(folder).as_posix() for path in folder.rglob("*.sse")}
    return {name: each | {"content": (folder / name).read_bytes()} for name, each in expected.items()}


def expected_of(stream):
    if stream.get("refusal"):
        status = "refused"
    elif stream["finish"] in ("length", "max_tokens"):
        status = "truncated"
    elif stream["tool_calls"]:
        return "ok", stream["text"] or "", *stream["usage"]
    else:
        status = "ok" if stream["text"] else "empty"
    return status, stream["text"] or None, *stream["usage"]


def calls_of(stream):
    # The SDK joins a name that one gateway repeats in every piece.
    return [
        (
            call["name"].replace("llm_version" * 2, "llm_version"),
            json.loads(call["arguments"]) if isinstance(call["arguments"], str) else call["arguments"] or {},
        )
        for call in stream["tool_calls"]
    ]


@pytest.mark.parametrize("api", SYSTEMS)
def test_each_stream_gives_its_text_status_usage_and_calls(project, endpoint, api):
    streams = {name: stream for name, stream in recorded().items() if stream["api"] == api}
    system = SYSTEMS[api] | {"base_url": endpoint.url, "model": "m", "stream": True}
    project.define([{"id": name, "question": name} for name in streams], {"live": system})
    endpoint.reply = lambda request: web.Response(
        body=streams[(request.body.get("messages") or request.body["input"])[0]["content"]]["content"],
        content_type="text/event-stream",
    )
    project.evaluate("live")
    rows = project.sql("SELECT case_id, reasoning, status, output, input_tokens, output_tokens FROM outputs")
    assert {row[0]: row[2:] for row in rows} == {name: expected_of(stream) for name, stream in streams.items()}
    called = project.sql("SELECT case_id, name, try(json(arguments)) FROM tool_calls ORDER BY step")
    assert not project.sql("FROM steps WHERE role = 'unknown'")
    for name, reasoning, *_ in rows:
        found = [(tool, json.loads(arguments or "null")) for case_id, tool, arguments in called if case_id == name]
        if streams[name]["finish"] == "max_tokens":  # the SDK completes arguments that were cut off
            assert [call for call, _ in found] == [call for call, _ in calls_of(streams[name])]
        elif "web_search" in name and api == "anthropic":  # the provider ran it, so the SDK lists no call
            assert found == [("web_search", {"query": "San Francisco weather today"})]
        else:
            assert found == calls_of(streams[name]), name
        assert bool(reasoning) == ("thinking" in name), name


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(sizes=st.lists(st.integers(1, 300), min_size=1, max_size=20), line_end=st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_each_stream_reads_the_same_wherever_its_bytes_are_cut(sizes, line_end):
    for name, stream in recorded().items():
        reader, content, reply, at = (
            READERS[stream["api"]](Draft()),
            stream["content"].replace(b"\n", line_end),
            None,
            0,
        )
        for size in cycle(sizes):
            if reply or at >= len(content):
                break
            reply, at = reader.feed(content[at : at + size]), at + size
        reply = reply or reader.end()
        assert (reply.status, reply.output, reply.input_tokens, reply.output_tokens) == expected_of(stream), name
