"""OpenAI's Chat Completions protocol, which most model servers speak."""

from typing import Any

from ...schemas.systems import OpenAISystem
from .chat import STOPPED_FOR_A_TOOL, Conversation, endpoint, joined_text
from .replies import Reply, pick, text_or_none, token_count
from .secrets import Secrets
from .transport import Transport, error_reply, parse_reply

_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
"""Not OpenAI's own, but sent with half an answer by servers that speak its protocol."""


class OpenAIClient:
    def __init__(self, settings: OpenAISystem, secrets: Secrets, place: str) -> None:
        self._conversation = Conversation(settings, place)
        self._fixed = {"model": settings.model, **secrets.revealed["params"]}
        key = {"authorization": f"Bearer {secrets.api_key}"} if secrets.api_key else {}
        url = endpoint(secrets.revealed["base_url"], "/chat/completions")
        self._transport = Transport(settings, url, key | secrets.revealed["headers"], place)

    def request(self, case: dict[str, Any]) -> dict[str, Any]:
        return {**self._fixed, "messages": self._conversation.messages(case)}

    async def attempt(self, request: dict[str, Any]) -> Reply:
        return await self._transport.post(request, lambda text: read_completion(parse_reply(text), text))

    async def close(self) -> None:
        await self._transport.close()


def read_completion(completion: Any, text: str) -> Reply:
    match completion:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            reply = _read_choice(message, choice.get("finish_reason"), text)
        case {"error": {"code": int(status)}} if 400 <= status < 600:
            return error_reply(status, text, {})  # a gateway that has sent 200 already says so in the body
        case dict():
            said = pick(completion, "$.error.message")
            reply = Reply("malformed", text, "the reply has no choice" + (f": {said}" if said else ""))
        case _:
            return Reply("malformed", text, "the reply is not a JSON object")
    if isinstance(usage := completion.get("usage"), dict):
        reply.input_tokens = token_count(usage.get("prompt_tokens"))
        reply.output_tokens = token_count(usage.get("completion_tokens"))
        # Some servers count reasoning tokens, which they charge for as output, in the total alone.
        if reply.input_tokens is not None and (total := token_count(usage.get("total_tokens"))):
            reply.output_tokens = max(reply.output_tokens or 0, total - reply.input_tokens)
    reply.model = text_or_none(completion.get("model"))
    return reply


def _read_choice(message: dict[str, Any], finish_reason: Any, text: str) -> Reply:
    content = message.get("content")
    if isinstance(content, list) and all(isinstance(chunk, dict) for chunk in content):
        content = joined_text(content)
    if not isinstance(content, str | None):
        return Reply("malformed", text, "the message's content is not text")
    if refusal := message.get("refusal"):
        return Reply("refused", content, f"the model refused: {refusal}")
    if finish_reason == "content_filter":
        return Reply("refused", content, "the reply was filtered")
    if finish_reason in ("length", "model_length"):
        return Reply("truncated", content, "the reply hit its token limit")
    if finish_reason in _BROKEN_OFF:
        return Reply("truncated", content, f"the server broke off its reply (finish_reason: {finish_reason})")
    if not content or content.isspace():
        return Reply("empty", content, f"the reply has no content (finish_reason: {finish_reason})")
    if finish_reason in ("tool_calls", "function_call"):
        return Reply("truncated", content, STOPPED_FOR_A_TOOL)
    return Reply("ok", content)
