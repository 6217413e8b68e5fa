"""Anthropic's Messages protocol."""

from typing import Any

from ...schemas.systems import AnthropicSystem
from ...schemas.values import Status
from .chat import STOPPED_FOR_A_TOOL, Conversation, endpoint, joined_text
from .replies import Reply, text_or_none, token_count
from .secrets import Secrets
from .transport import Transport, parse_reply

_API_VERSION = "2023-06-01"  # 2026-10-21 refuses `temperature`; a suite can choose it under `headers`
_DEFAULT_MAX_TOKENS = 4096  # the protocol requires a limit
_SYSTEM_ROLES = ("system", "developer")
_CACHED_INPUT = ("cache_creation_input_tokens", "cache_read_input_tokens")
_BAD_STOPS: dict[str | None, tuple[Status, str]] = {
    "max_tokens": ("truncated", "the reply hit its token limit"),
    "model_context_window_exceeded": ("truncated", "the reply filled the model's context window"),
    "pause_turn": ("truncated", "the model paused before the end of its turn"),
    "refusal": ("refused", "the model refused"),
    "schema_enforcement_failed": ("malformed", "the output does not match the schema that was asked for"),
}


class AnthropicClient:
    def __init__(self, settings: AnthropicSystem, secrets: Secrets, place: str) -> None:
        self._conversation = Conversation(settings, place)
        self._fixed = {"model": settings.model, "max_tokens": _DEFAULT_MAX_TOKENS, **secrets.revealed["params"]}
        headers = {"anthropic-version": _API_VERSION} | ({"x-api-key": secrets.api_key} if secrets.api_key else {})
        # Anthropic's SDK takes the address without /v1, and OpenAI's with it.
        url = endpoint(secrets.revealed["base_url"].rstrip("/").removesuffix("/v1"), "/v1/messages")
        self._transport = Transport(settings, url, headers | secrets.revealed["headers"], place)

    def request(self, case: dict[str, Any]) -> dict[str, Any]:
        messages = self._conversation.messages(case)
        turns = [{"role": turn["role"], "content": turn["content"]} for turn in messages]  # it has no `name`
        request = {**self._fixed, "messages": [turn for turn in turns if turn["role"] not in _SYSTEM_ROLES]}
        if system := [turn["content"] for turn in messages if turn["role"] in _SYSTEM_ROLES]:
            request["system"] = "\n\n".join(system)
        return request

    async def attempt(self, request: dict[str, Any]) -> Reply:
        return await self._transport.post(request, _read_message)

    async def close(self) -> None:
        await self._transport.close()


def _read_message(text: str) -> Reply:
    message = parse_reply(text)
    if not isinstance(message, dict) or not isinstance(message.get("content"), list):
        return Reply("malformed", text, "the reply is not a message with a list of content")
    output = joined_text(message["content"])
    stop_reason = text_or_none(message.get("stop_reason"))
    reply = Reply("ok", output or None, model=text_or_none(message.get("model")))
    if stop_reason in _BAD_STOPS:
        reply.status, reply.error = _BAD_STOPS[stop_reason]
    elif not output.strip():
        reply.status, reply.error = "empty", f"the reply has no text (stop_reason: {stop_reason})"
    elif stop_reason == "tool_use":
        reply.status, reply.error = "truncated", STOPPED_FOR_A_TOOL
    if isinstance(usage := message.get("usage"), dict):
        reply.output_tokens = token_count(usage.get("output_tokens"))
        # Unlike OpenAI's count, this one leaves out the tokens that were cached.
        if (uncached := token_count(usage.get("input_tokens"))) is not None:
            reply.input_tokens = uncached + sum(token_count(usage.get(name)) or 0 for name in _CACHED_INPUT)
    return reply
