"""A case's `messages`, in OpenAI's shape or Anthropic's, as each protocol takes them."""

import re
from typing import Any

from ...schemas.errors import InputError
from ...schemas.values import as_output
from .chat import is_only_text, objects_in, text_of
from .replies import Message, parse_reply, pick

_NOT_IN_AN_ANTHROPIC_ID = re.compile(r"[^A-Za-z0-9_-]")


def for_chat(messages: list[Message], case_id: str) -> list[Message]:
    """Anthropic's thinking is left out, since no other maker can read it."""
    sent: list[Message] = []
    for message in _with_call_ids(messages):
        blocks, calls = objects_in(content := message.get("content")), _calls_of(message, case_id)
        sent += [
            {"role": "tool", "tool_call_id": block.get("tool_use_id"), "content": text_of(block.get("content"))}
            for block in blocks
            if block.get("type") == "tool_result"
        ]
        content = content if is_only_text(content) else text_of(content) or None
        if calls:
            sent.append(message | {"content": content, "tool_calls": calls})
        elif content is not None:
            sent.append(message | {"content": content})
    return sent


def for_responses(messages: list[Message], case_id: str) -> list[Message]:
    items: list[Message] = []
    for message in for_chat(messages, case_id):
        text = text_of(message["content"])
        if message["role"] == "tool":
            items.append({"type": "function_call_output", "call_id": message["tool_call_id"], "output": text})
        elif text or "tool_calls" not in message:
            items.append({"role": message["role"], "content": text})
        for call in message.get("tool_calls", []):
            items.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    return items


def for_anthropic(messages: list[Message], case_id: str) -> list[Message]:
    sent: list[Message] = []
    results: list[Any] = []
    for message in _with_call_ids(messages):
        role, content = message["role"], message.get("content")
        if role == "tool":
            if not results:  # the results of one reply's calls go in one message
                sent.append({"role": "user", "content": results})
            call_id = _anthropic_id(message["tool_call_id"])
            results.append({"type": "tool_result", "tool_use_id": call_id, "content": content})
            continue
        results = []
        if role in ("system", "developer"):
            role, content = "system", text_of(content)
        elif "tool_calls" in message:
            said = objects_in(content) or ([{"type": "text", "text": content}] if text_of(content).strip() else [])
            content = [*said, *(_tool_use(call, case_id) for call in _calls_of(message | {"content": None}, case_id))]
        sent.append({"role": role, "content": content})  # it has no `name`
    return sent


def _with_call_ids(messages: list[Message]) -> list[Message]:
    """OpenAI's older `function_call`, and the role `function` that answers it, in their present form."""
    renewed, call_id = [], None
    for position, message in enumerate(messages):
        if function := message.get("function_call"):
            call_id = f"call_{position}"
            message = {"role": "assistant", "content": message.get("content")}
            message["tool_calls"] = [{"id": call_id, "function": function}]
        elif message["role"] == "function":
            message = {"role": "tool", "tool_call_id": call_id, "content": message["content"]}
        renewed.append(message)
    return renewed


def _calls_of(message: Message, case_id: str) -> list[dict[str, Any]]:
    """As Chat Completions has them."""
    uses = [
        {"id": block.get("id"), "function": {"name": block.get("name"), "arguments": block.get("input")}}
        for block in objects_in(message.get("content"))
        if block.get("type") == "tool_use"
    ]
    calls = []
    for call in [*message.get("tool_calls", []), *uses]:
        name, arguments = pick(call, "$.function.name"), pick(call, "$.function.arguments")
        if not (name and call.get("id")):
            raise InputError(
                f"A tool call in the messages of the case '{case_id}' lacks its id or its name; write it as "
                "{id: …, function: {name: …, arguments: …}} or as a tool_use block"
            )
        calls.append({"type": "function", **call, "function": {"name": name, "arguments": as_output(arguments or {})}})
    return calls


def _tool_use(call: dict[str, Any], case_id: str) -> dict[str, Any]:
    name = call["function"]["name"]
    if not isinstance(arguments := parse_reply(call["function"]["arguments"]), dict):
        raise InputError(
            f"The call to {name} in the messages of the case '{case_id}' has arguments that are not a JSON object, "
            "which Anthropic's protocol cannot carry"
        )
    return {"type": "tool_use", "id": _anthropic_id(call["id"]), "name": name, "input": arguments}


def _anthropic_id(call_id: Any) -> str:
    return _NOT_IN_AN_ANTHROPIC_ID.sub("_", str(call_id))
