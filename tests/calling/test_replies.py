"""What a whole reply means: its ending, its thinking, its calls, its price, and whether it is an answer at all."""

import json

import pytest
from aiohttp import web
from passline.lib.systems.anthropic import read_message
from passline.lib.systems.media import not_an_answer
from passline.lib.systems.openai import read_completion
from passline.schemas.systems import HttpSystem

from support.endpoint import completion, frames
from support.project import yes_cases

PAGE = "<!DOCTYPE html><title>Sign in</title>"
PRICE = {"input_per_million": 1e6, "cached_input_per_million": 1e5, "output_per_million": 0}
USAGE = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 90}, "output_tokens": 5}


def response(*output, **more):
    return {"object": "response", "status": "completed", "model": "served", "output": output, "usage": USAGE} | more


def said(text, **more):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **more}


@pytest.mark.parametrize(
    ("status", "reasons"),
    [
        ("ok", ["stop", "STOP", "end_turn", "stop_sequence", "eos", "eos_token", None]),
        ("truncated", ["repetition", "MAX_TOKENS", "network_error", "server_timeout", "not yet invented", 0, ["stop"]]),
        ("refused", ["SAFETY", "content_filter"]),
    ],
)
def test_only_a_listed_finish_reason_is_ok(status, reasons):
    for reason in reasons:
        message = {"content": [{"type": "text", "text": "yes"}], "stop_reason": reason}
        for reply in (read_completion(completion("yes", reason), ""), read_message(message, "")):
            assert (reply.status, reply.output) == (status, "yes"), reason
            assert status == "ok" or str(reason) in reply.error


@pytest.mark.parametrize("place", ["beside", "within"])
def test_an_error_in_a_200_counts_as_its_status(project, endpoint, place):
    limited, error = completion(None), {"error": {"code": 429, "message": "slow down"}}
    (limited if place == "beside" else limited["choices"][0]).update(error)
    project.define(yes_cases(1), {"live": {"type": "openai", "base_url": endpoint.url, "model": "m"}})
    endpoint.reply = lambda request: limited if request.nth == 1 else completion("yes")
    assert project.evaluate("live").candidate.passed == 1
    assert project.sql("SELECT status, http_status, error FROM attempts WHERE attempt = 1") == [
        ("rate_limited", 429, "HTTP 429: slow down")
    ]


def test_thinking_and_a_tool_call_are_stored_beside_the_text(project, endpoint):
    call = {"id": "1", "type": "function", "function": {"name": "issue_refund", "arguments": '{"order": 7}'}}
    project.define(yes_cases(1), {"live": {"type": "openai", "base_url": endpoint.url, "model": "m"}})
    endpoint.reply = lambda _: completion("yes", "stop", tool_calls=[call], reasoning_content="hm")
    project.evaluate("live")
    ((status, output, reasoning, transcript),) = project.sql(
        "SELECT status, output, reasoning, transcript FROM outputs"
    )
    assert (status, output, reasoning) == ("ok", "yes", "hm")
    message = {"role": "assistant", "content": "yes", "tool_calls": [call], "reasoning_content": "hm"}
    assert json.loads(transcript) == [{"say": "question 0", "output": "yes", "reasoning": "hm", "messages": [message]}]


def test_the_responses_api_is_asked_and_read(project, endpoint):
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "hm"}]}
    replies = [
        response(thought, said("Let me see.", phase="commentary"), said("yes")),
        response(said("yes"), status="incomplete", incomplete_details={"reason": "content_filter"}),
        response(said("yes"), status="in_progress"),
        response({"type": "message", "content": [{"type": "refusal", "refusal": "no"}]}),
    ]
    system = {"type": "openai", "api": "responses", "base_url": f"{endpoint.url}/v1", "model": "m", "price": PRICE}
    project.define(yes_cases(4), {"live": system | {"system_prompt": "Be brief.", "concurrency": 1}})
    endpoint.reply = lambda _: replies[len(endpoint.requests) - 1]
    project.evaluate("live")
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "question 0"}]
    assert endpoint.requests[0].path == "/v1/responses"
    assert endpoint.requests[0].body == {"model": "m", "store": False, "input": turns}
    assert project.sql("SELECT list(status ORDER BY case_id) FROM outputs") == [
        (["ok", "refused", "truncated", "refused"],)
    ]
    assert project.sql("SELECT output, reasoning, cached_input_tokens, cost FROM outputs WHERE status = 'ok'") == [
        ("yes", "hm\n\nLet me see.", 90, 19)
    ]


@pytest.mark.parametrize(
    ("type", "price", "cost"),
    [
        ("openai", PRICE, 28),
        ("openai", PRICE | {"cached_input_per_million": None}, 100),
        ("anthropic", PRICE, 28),
        ("anthropic", PRICE | {"cache_write_per_million": 2e6}, 43),
    ],
)
def test_cached_input_has_its_own_price(project, endpoint, type, price, cost):
    usage = {"prompt_tokens": 100, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 80}}
    usage |= {"input_tokens": 5, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 15, "output_tokens": 1}
    project.define(yes_cases(1), {"live": {"type": type, "base_url": endpoint.url, "model": "m", "price": price}})
    endpoint.reply = lambda _: completion("yes") | {"content": [{"type": "text", "text": "yes"}], "usage": usage}
    assert project.evaluate("live").candidate.cost.total == pytest.approx(cost)


def test_a_recording_may_have_thinking_timings_and_responses(project):
    project.define(yes_cases(1))
    row = {"id": "c000", "output": "yes", "reasoning": "hm", "first_token_ms": 5, "latency_ms": 9}
    project.record("rows", [row])
    line = {"custom_id": "c000", "response": {"status_code": 200, "body": response(said("yes"))}}
    project.record("batch", [line], format="openai_batch", price=PRICE)
    assert project.evaluate("rows", "batch").verdict == "pass"
    found = project.sql("SELECT output, reasoning, first_token_ms, cost FROM outputs ORDER BY ALL")
    assert found == [("yes", "hm", 5, None), ("yes", None, None, 19)]

    project.record("rows", [row | {"first_token_ms": 10}])
    done = project.command("run", "suite.yaml", "--candidate", "rows")
    assert (done.returncode, "line 1: first_token_ms: is more than latency_ms" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("media_type", "text", "accepted", "cause"),
    [
        ("text/event-stream", frames("30", " days"), "text/event-stream", "stream: {text"),
        ("text/plain", frames(("error", "no index")), "", "stream: {text"),
        ("application/x-ndjson", '{"t": "30"}', "", "stream: {text"),
        ("application/json", '{"t": "30"}\n{"t": " days"}', "", "stream: {text"),
        ("text/html", PAGE, "", "web page"),
        ("application/pdf", "%PDF", "", "Accept: application/pdf"),
        ("text/html", PAGE, "text/html", None),
        ("text/html", "Use a <form> for that.", "", None),
        ("text/html", "<p>14 days</p>", "", None),
        ("text/plain", "data: is a scheme\n\nUse it for small images.", "", None),
        ("application/json", '[\n{"a": 1}\n]', "", None),
    ],
)
def test_a_stream_or_a_page_is_not_taken_for_an_answer(media_type, text, accepted, cause):
    reply = not_an_answer(HttpSystem(type="http", url="http://127.0.0.1:9"), media_type, text, accepted)
    assert reply is None if cause is None else cause in reply.error


@pytest.mark.parametrize(
    ("media_type", "text", "code", "cause"),
    [("text/event-stream", frames("30", " days"), 1, "is a stream"), ("text/html", PAGE, 4, "signing in")],
)
def test_neither_gets_past_a_critical_check(project, endpoint, media_type, text, code, cause):
    checks = [{"type": "forbidden_claims", "critical": True}]
    project.define(
        yes_cases(2, forbidden_claims=["30 days"]), {"live": {"type": "http", "url": endpoint.url}}, checks=checks
    )
    endpoint.reply = lambda _: web.Response(text=text, content_type=media_type)
    done = project.command("run", "suite.yaml", "--candidate", "live")
    assert (done.returncode, cause in done.stdout + done.stderr) == (code, True)


@pytest.mark.parametrize(
    "given", ["Cite.", [{"type": "text", "text": "Cite.", "cache_control": {"type": "ephemeral"}}]]
)
def test_anthropic_keeps_a_later_system_turn_in_its_place_and_the_system_in_params(project, endpoint, given):
    turns = [{"role": "user", "content": "Hi"}, {"role": "system", "content": "Now in French."}]
    system = {"type": "anthropic", "base_url": endpoint.url, "model": "m", "params": {"system": given}}
    project.define([{"id": "a", "messages": turns}], {"live": system | {"system_prompt": "Be brief."}})
    endpoint.reply = lambda _: {"content": []}
    project.evaluate("live")
    both = "Cite.\n\nBe brief." if given == "Cite." else [*given, {"type": "text", "text": "Be brief."}]
    assert (endpoint.requests[0].body["system"], endpoint.requests[0].body["messages"]) == (both, turns)
