import json

from passline.flows import ingest_traffic
from passline.lib.traffic.spans import spans_of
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


def export(*spans):
    resource = {"attributes": [{"key": "service.version", "value": {"stringValue": "1.5"}}]}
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
