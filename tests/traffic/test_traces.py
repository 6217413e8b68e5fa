import json
from pathlib import Path

import pytest
from passline.flows import ingest_traffic
from passline.lib.monitoring.observing import observe
from passline.lib.traffic.spans import spans_of
from passline.schemas.canaries import CanaryPlan
from passline.schemas.tables.traffic import TRAFFIC_TEXT
from passline.store.store import Store

START = 1764590400 * 10**9


def span(trace, id, parent=None, ms=(0, 900), error=False, **attributes):
    def typed(value):
        return {
            {bool: "boolValue", int: "intValue", str: "stringValue"}[type(value)]: str(value)
            if type(value) is int
            else value
        }

    return {
        "traceId": f"{trace:032x}",
        "spanId": f"{id:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "startTimeUnixNano": str(START + ms[0] * 10**6),
        "endTimeUnixNano": str(START + ms[1] * 10**6),
        "status": {"code": 2, "message": "ann@example.com is unknown"} if error else {},
        "attributes": [{"key": name, "value": typed(value)} for name, value in attributes.items()],
    }


def export(*spans, version="1.5"):
    resource = {"attributes": [{"key": "service.version", "value": {"stringValue": version}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def chat(tokens=None, **more):
    usage = {"gen_ai.usage.input_tokens": tokens} if tokens else {}
    return {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m", **usage, **more}


def test_a_trace_is_one_event_whose_tokens_count_once(traffic, project):
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 30, "passline.category": "refund"}
    second_call = span(1, 5, 1, (500, 800), **chat(20))
    project.write("in/a.json", [export(span(1, 2, 1, (0, 9), True, **chat(**{"error.type": "429"})), second_call)] * 2)
    project.write(
        "in/b.json",
        json.dumps(
            export(
                span(1, 1, **agent),
                span(1, 3, 1, (10, 400), **chat(10)),
                span(1, 4, 3, (11, 399), **chat(10)),
                span(2, 1, error=True, **chat(**{"error.type": "APITimeoutError"})),
                span(3, 1, **chat(5, **{"gen_ai.response.finish_reasons": "length"})),
                span(4, 2, 1, **chat(5)),
                span(5, 1),
            ),
            indent=1,
        ),
    )
    report = ingest_traffic.fn(project.folder / "in", store=project.store)
    assert project.sql(
        "SELECT app_version, model, status, input_tokens, retries, latency_ms, category FROM traffic ORDER BY id"
    ) == [
        ("1.5", "m", "ok", 30, 1, 900, "refund"),
        ("1.5", "m", "timeout", None, 0, 900, None),
        ("1.5", "m", "truncated", 5, 0, 900, None),
    ]
    assert ["lacks its root span" in each.reason for each in report.rejections] == [True]
    assert "example.com" not in project.stored_text()


def test_a_traces_text_is_kept_with_consent_and_redacted(traffic, project):
    def message(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    said = {
        "gen_ai.input.messages": message("user", "I am ann@example.com"),
        "gen_ai.output.messages": message("assistant", "Hi"),
    }
    found = {"openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": "Policy"}
    consent = {"passline.consent": True, "user.id": "ann-1"}
    spans = [span(1, 1, **consent), span(1, 2, 1, **chat(**said)), span(1, 3, 1, **found), span(2, 1, **chat(**said))]
    traffic.ingest([export(*spans)], policy=traffic.policy("keep_text_days: 30000"))

    (text,) = Store(project.store).read_rows(TRAFFIC_TEXT)
    assert (text["question"], text["context"], text["answer"]) == (
        "I am [EMAIL]",
        [{"id": "1", "text": "Policy"}],
        "Hi",
    )
    assert project.sql("SELECT count(user_hash) FROM traffic") == [(1,)]


def test_a_status_comes_from_the_call_that_gave_the_answer(traffic, project):
    def ended(reason):
        return chat(**{"gen_ai.response.finish_reasons": reason})

    in_a_message = {"gen_ai.output.messages": json.dumps(["odd", {"role": "assistant", "finish_reason": "length"}])}
    guardrail = {"openinference.span.kind": "GUARDRAIL"}
    spans = [
        span(1, 1, **ended("MAX_TOKENS")),
        span(2, 1, **ended("SAFETY")),
        span(3, 1, **ended("error")),
        span(4, 1, **chat(**in_a_message)),
        *(span(5, 1), span(5, 2, 1, **ended("length")), span(5, 3, 1, **guardrail), span(5, 4, 3, (5, 9), **chat())),
        *(span(6, 1), span(6, 2, 1, error=True, **{"gen_ai.operation.name": "execute_tool"}), span(6, 3, 1, **chat())),
        span(7, 2, 1, **chat()) | {"flags": 0x301},
    ]
    traffic.ingest([export(*spans)])
    assert project.sql("SELECT list(status ORDER BY id) FROM traffic") == [
        (["truncated", "refused", "exception", "truncated", "truncated", "ok", "ok"],)
    ]


def test_a_message_in_parts_is_read():
    message = "llm.input_messages.0.message"
    parts = {
        f"{message}.role": "user",
        f"{message}.contents.0.message_content.type": "image",
        f"{message}.contents.1.message_content.type": "text",
        f"{message}.contents.1.message_content.text": "What is this?",
    }
    (read,) = spans_of(export(span(1, 1, **parts)))
    assert read["fields"]["question"] == "What is this?"


def request(trace, code=200, route="/chat", method="POST", id=1, parent=None, **more):
    http = {"http.request.method": method, "http.response.status_code": code} | ({"http.route": route} if route else {})
    return span(trace, id, parent, **http, **more) | {"kind": 2, "name": f"{method} {route or ''}".strip()}


def test_a_refusal_is_a_failure_though_its_span_has_no_error_status(traffic, project):
    signs = [
        ({"http.response.status_code": 429}, "rate_limited"),
        ({"http.status_code": "429"}, "rate_limited"),
        ({"http.response.status_code": 401}, "http_error"),
        ({"http.response.status_code": 503}, "http_error"),
        ({"http.response.status_code": 200, "error.type": "ConnectionResetError"}, "connection_error"),
        ({"rpc.grpc.status_code": 8}, "rate_limited"),
        ({"rpc.response.status_code": "DEADLINE_EXCEEDED"}, "timeout"),
        ({"rpc.status_code": "PERMISSION_DENIED"}, "exception"),
        ({"rpc.connect_rpc.error_code": "resource_exhausted"}, "rate_limited"),
        ({"rpc.grpc.status_code": 0}, "ok"),
        ({"rpc.status_code": "OK"}, "ok"),
        ({"http.response.status_code": 303}, "ok"),
    ]
    spans = []
    for n, (sign, _) in enumerate(signs, 1):
        spans += [span(n, 1), span(n, 2, 1, **sign) | {"kind": "SPAN_KIND_SERVER"}, span(n, 3, 2, **chat())]
    traffic.ingest([export(*spans)])
    assert project.sql("SELECT list(status ORDER BY id) FROM traffic") == [([status for _, status in signs],)]


def test_a_refusal_that_a_second_try_made_good_is_no_failure(traffic, project):
    by_the_sdk = [request(1), span(1, 2, 1, **chat()), span(1, 3, 2, error=True, **{"http.response.status_code": 429})]
    by_the_caller = [span(2, 1), request(2, 429, id=2, parent=1), request(2, id=3, parent=1), span(2, 4, 3, **chat())]
    traffic.ingest([export(*by_the_sdk, *by_the_caller)])
    assert project.sql("SELECT status FROM traffic") == [("ok",), ("ok",)]


def test_a_request_that_fails_before_the_model_counts_at_the_models_routes_alone(traffic, project):
    elsewhere = [request(3, 503, "/health", "GET"), request(4, 404, None), request(5, 500, "/orders"), request(6)]
    report = traffic.ingest([export(request(1, 429), request(2), span(2, 2, 1, **chat()), *elsewhere)])
    assert "Left out 4 traces" in report.notes[0]
    assert "2 failed" in report.notes[0]
    traffic.ingest([export(request(7, 429, None), span(8, 1), request(8, 500, id=2, parent=1))])
    assert project.sql("SELECT right(id, 1), status, app_version FROM traffic ORDER BY id") == [
        ("1", "rate_limited", "1.5"),
        ("2", "ok", "1.5"),
        ("7", "rate_limited", "1.5"),
        ("8", "http_error", "1.5"),
    ]


@pytest.mark.parametrize("first", ["the call", "the root"])
def test_a_trace_is_whole_though_its_first_file_is_no_longer_new(traffic, project, first):
    halves = [span(1, 2, 1, (5, 800), **chat(7)), request(1)][:: 1 if first == "the call" else -1]
    a_day_before = span(4, 2, 1, (-86_400_000, -86_399_000), **chat())
    project.write("in/0.jsonl", [export(a_day_before)])
    reports = []
    for n, half in enumerate(halves, 2):
        project.write(f"in/{n}.jsonl", [export(half, span(n, 1, **chat(1)))])
        reports.append(ingest_traffic.fn(project.folder / "in", store=project.store, only_new=True))

    assert (reports[1].files, reports[1].accepted, reports[1].duplicates, reports[1].rejected) == (1, 2, 0, 0)
    assert project.sql("SELECT list(input_tokens ORDER BY id) FROM traffic") == [([7, 1, 1],)]
    plan = {"name": "p", "control": "1.4", "canary": "1.5", "rollback_to": "1.4", "stop": {"error_rate": {"max": 1}}}
    plan = CanaryPlan.model_validate(plan | {"window": {"start": "2025-12-01T12:00:00Z", "hours": 1}})
    assert observe(Store(project.store), plan)[0].rejected == 1  # the trace of the day before, which stays incomplete


def test_an_unfamiliar_finish_reason_is_not_taken_for_success(traffic, project):
    reasons = ["repetition", "network_error", "FinishReason.STOP", "tool-calls", '["stop"]', "COMPLETE"]
    spans = [span(n, 1, **chat(**{"gen_ai.response.finish_reasons": each})) for n, each in enumerate(reasons, 1)]
    assert "1 trace is unknown" in traffic.ingest([export(*spans)]).notes[0]
    assert project.sql("SELECT list(status ORDER BY id) FROM traffic") == [([None, "exception", *["ok"] * 4],)]


def look_at(project, events):
    plan = {"name": "p", "control": "old", "canary": "new", "rollback_to": "old"}
    plan["window"] = {"start": "2025-12-01T12:00:00Z", "hours": 1}
    plan["stop"] = {"completion_rate": False, "error_rate": {"max": 0.2}}
    return project.command("canary", project.write("plan.yaml", json.dumps(plan)), "--ingest", events, "--json")


GOOD = [export(request(n), span(n, 2, 1, **chat()), version="old" if n % 2 else "new") for n in range(1, 401)]
FAILING = range(500, 700)


@pytest.mark.parametrize(
    "failures, code",
    [
        ([export(request(n, 429, "/*"), version="new") for n in FAILING], 3),
        ([export(request(n), span(n, 2, 1, error=True), version="new") for n in FAILING], 3),
        ([export(request(n, 429), version="") for n in FAILING], 3),
        ([export(request(n, 503, "/health", "GET"), version="old" if n % 2 else "new") for n in FAILING], 0),
    ],
    ids=["another route", "a client's span", "no version", "as the control does"],
)
def test_a_canary_waits_while_failures_that_may_be_its_own_are_in_no_figure(project, failures, code):
    done = look_at(project, project.write("traces.jsonl", GOOD + failures))
    assert (done.returncode, "200 failed traces" in done.stdout) == (code, code == 3)


def test_refusals_count_though_their_file_came_before_any_that_reached_the_model(project):
    project.write("in/a.jsonl", [export(request(n, 429), version="new") for n in FAILING])
    assert look_at(project, "in").returncode == 3
    project.write("in/b.jsonl", GOOD)
    assert look_at(project, "in").returncode == 1


def test_a_canary_is_not_promoted_because_a_file_of_its_events_was_deleted(traffic, project):
    traffic.ingest(GOOD)
    before = set(Path(project.store).glob("traffic/events/*/*"))
    traffic.ingest([export(request(n, 429), version="new") for n in FAILING])
    (path,) = set(Path(project.store).glob("traffic/events/*/*")) - before
    path.unlink()
    done = look_at(project, project.write("none.jsonl", GOOD[:1]))
    assert (done.returncode, f"{path} is missing" in done.stderr) == (4, True)


@pytest.mark.parametrize("reaches_the_model", [True, False])
def test_a_canary_that_refuses_half_its_requests_is_rolled_back(project, reaches_the_model):
    exports = []
    for n in range(1, 401):
        is_refused = n % 4 == 0
        call = [span(n, 2, 1, **chat(**{"gen_ai.prompt.version": "7"}))] * (reaches_the_model or not is_refused)
        exports.append(export(request(n, 429 if is_refused else 200), *call, version="old" if n % 2 else "new"))
    done = look_at(project, project.write("traces.jsonl", exports))
    assert (done.returncode, json.loads(done.stdout)["figures"]["error_rate"]["canary"]) == (1, 0.5)
    assert project.sql("SELECT DISTINCT prompt_version FROM traffic WHERE status = 'ok'") == [("7",)]
