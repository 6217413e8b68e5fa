"""OpenTelemetry spans in OTLP's JSON encoding, cut down to what GenAI and OpenInference attributes say of an event."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile
from typing import Any

from .events import FIELDS
from .outcomes import ending_of, failure_of
from .routes import routes_of

Attributes = dict[str, Any]

_NAMES = {
    "app_version": ["service.version"],
    "prompt_version": ["gen_ai.prompt.version", "llm.prompt_template.version"],
    "model": ["gen_ai.request.model", "llm.model_name", "gen_ai.response.model"],
    "input_tokens": ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"],
    "output_tokens": ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"],
    "cost": ["llm.cost.total"],
    "user_id": ["user.id", "enduser.id"],
    "response_id": ["gen_ai.response.id"],
}
_FINISH_REASONS = ("gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "llm.finish_reason")
_TOOL_KINDS = ("TOOL", "RETRIEVER", "EMBEDDING", "RERANKER", "GUARDRAIL", "EVALUATOR", "PROMPT", "DECISION")
_TOOL_OPERATIONS = ("execute_tool", "embeddings", "retrieval", "create_agent")
_PARENT_IS_REMOTE = 0x200
_MESSAGES = {
    "input": ("gen_ai.prompt.{}", "llm.input_messages.{}.message"),
    "output": ("gen_ai.completion.{}", "llm.output_messages.{}.message"),
}
_WRAPPERS = {"input": ("question", "query", "input"), "output": ("answer", "output", "response", "result")}


def is_export(row: dict[str, Any]) -> bool:
    return "resourceSpans" in row or ("batches" in row and "id" not in row)


def spans_of(export: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Grafana Tempo's exports keep the older names `batches` and `instrumentationLibrarySpans`."""
    for batch in export.get("resourceSpans") or export.get("batches") or []:
        resource = _attributes(batch.get("resource") or {})
        for scope in batch.get("scopeSpans") or batch.get("instrumentationLibrarySpans") or []:
            for span in scope.get("spans") or []:
                yield _reduced(span, resource | _attributes(span))


def _reduced(span: dict[str, Any], attributes: Attributes) -> dict[str, Any]:
    fields = {
        field: found[0]
        for field, names in _NAMES.items()
        if (found := [attributes[n] for n in names if n in attributes])
    }
    texts = {
        "question": _said(attributes, "input"),
        "answer": _said(attributes, "output"),
        "context": _documents(attributes),
    }
    kind, operation = attributes.get("openinference.span.kind"), attributes.get("gen_ai.operation.name")
    is_call = kind == "LLM" or (
        operation in ("chat", "text_completion", "generate_content") or ("model" in fields and not (kind or operation))
    )
    is_server = span.get("kind") in (2, "SPAN_KIND_SERVER")
    raised = [_attributes(event).get("exception.type", "") for event in span.get("events") or []]
    return {
        "trace": _id(span["traceId"], 32),
        "id": _id(span["spanId"], 16),
        "parent": _id(span["parentSpanId"], 16) if span.get("parentSpanId") else None,
        "is_entry": bool(int(span.get("flags") or 0) & _PARENT_IS_REMOTE),
        "start": int(span["startTimeUnixNano"]),
        "end": int(span["endTimeUnixNano"]),
        "is_ai": any(name.startswith(("gen_ai.", "openinference.span.", "llm.")) for name in attributes),
        "is_call": is_call,
        "is_step": bool(kind or operation),
        "is_tool": kind in _TOOL_KINDS or operation in _TOOL_OPERATIONS,
        "is_server": is_server,
        "routes": routes_of(span, attributes) if is_server or not span.get("parentSpanId") else [],
        "failure": failure_of(span.get("status") or {}, attributes, raised),
        "ending": ending_of(_finish_reasons(attributes)),
        "fields": fields | {name: text for name, text in texts.items() if text},
        "own": {name: attributes[f"passline.{name}"] for name in FIELDS if f"passline.{name}" in attributes},
    }


def _id(written: str, digits: int) -> str:
    """OTLP asks for hex, but protobuf's own JSON printer writes base64."""
    if re.fullmatch(rf"[0-9a-fA-F]{{{digits}}}", written):
        return written.lower()
    return base64.b64decode(written, validate=True).hex()


def _attributes(holder: dict[str, Any], key: str = "attributes") -> Attributes:
    pairs = ((pair["key"], _value(pair.get("value") or {})) for pair in holder.get(key) or [])
    return {name: value for name, value in pairs if value is not None}


def _value(value: dict[str, Any]) -> Any:
    if "arrayValue" in value:
        return [_value(item) for item in value["arrayValue"].get("values") or []]
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"], "values")
    return int(value["intValue"]) if "intValue" in value else next(iter(value.values()), None)


def _finish_reasons(attributes: Attributes) -> list[Any]:
    given = [_decoded(attributes.get(name)) for name in _FINISH_REASONS]
    given += [message.get("finish_reason") for message in _objects(attributes.get("gen_ai.output.messages"))]
    return [reason for each in given for reason in (each if isinstance(each, list) else [each])]


def _numbered(attributes: Attributes, pattern: str, key: str) -> Iterator[str]:
    """The prefixes of a list that was flattened into attributes, each of whose items has `key`."""
    return takewhile(lambda prefix: f"{prefix}.{key}" in attributes, map(pattern.format, count()))


def _objects(listed: Any) -> list[dict[str, Any]]:
    items = _decoded(listed)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _said(attributes: Attributes, side: str) -> Any:
    """The user's last message, or the model's."""
    messages: list[tuple[Any, Any]] = []
    for pattern in _MESSAGES[side]:
        for message in _numbered(attributes, pattern, "role"):
            parts = _numbered(attributes, message + ".contents.{}.message_content", "type")
            texts = [str(attributes[f"{part}.text"]) for part in parts if f"{part}.text" in attributes]
            messages.append((attributes[f"{message}.role"], attributes.get(f"{message}.content", "\n".join(texts))))
    for message in _objects(attributes.get(f"gen_ai.{side}.messages")):
        texts = [str(part.get("content", "")) for part in _objects(message.get("parts")) if part.get("type") == "text"]
        messages.append((message.get("role"), "\n".join(texts)))
    if messages:
        return next((text for role, text in reversed(messages) if text and (side == "output" or role == "user")), None)
    value = attributes.get(f"{side}.value")
    if isinstance(wrapped := _decoded(value), dict):
        return next((wrapped[key] for key in _WRAPPERS[side] if isinstance(wrapped.get(key), str)), value)
    return value


def _documents(attributes: Attributes) -> list[dict[str, Any]]:
    return [
        {"id": attributes.get(f"{prefix}.id"), "text": attributes[f"{prefix}.content"]}
        for prefix in _numbered(attributes, "retrieval.documents.{}.document", "content")
    ]


def _decoded(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
