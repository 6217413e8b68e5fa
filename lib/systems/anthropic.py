"""Anthropic's Messages protocol."""

from itertools import takewhile
from typing import Any

from ...schemas.systems import AnthropicSystem
from ..suites.placeholders import inert
from .chat import Conversation, ended, endpoint, joined_text, objects_in, tool_call
from .failures import reported_error
from .replies import Draft, Fields, Reply, parse_reply, text_or_none, token_count
from .secrets import Secrets
from .streams import Stream, broke_off, unreadable
from .transport import Post, Transport

_API_VERSION = "2023-06-01"  # 2026-10-21 refuses `temperature`; a suite can choose it under `headers`
_DEFAULT_MAX_TOKENS = 4096  # the protocol requires a limit
_SYSTEM_ROLES = ("system", "developer")


class AnthropicClient:
    def __init__(self, settings: AnthropicSystem, secrets: Secrets, place: str) -> None:
        self._conversation, self._streams = Conversation(settings, place), settings.stream
        defaults = {"max_tokens": _DEFAULT_MAX_TOKENS} | ({"stream": True} if settings.stream else {})
        self._fixed = {"model": settings.model, **defaults, **secrets.revealed["params"]}
        headers = {"anthropic-version": _API_VERSION} | (
            {"x-api-key": inert(secrets.api_key)} if secrets.api_key else {}
        )
        # Anthropic's SDK takes the address without /v1, and OpenAI's with it.
        url = endpoint(secrets.revealed["base_url"].rstrip("/").removesuffix("/v1"), "/v1/messages")
        self._transport = Transport(settings, url, headers | secrets.revealed["headers"], place)

    def request(self, fields: Fields) -> Post:
        turns = [
            {"role": "system" if turn["role"] in _SYSTEM_ROLES else turn["role"], "content": turn["content"]}
            for turn in self._conversation.messages(fields)  # it has no `name`
        ]
        opening = [turn["content"] for turn in takewhile(lambda turn: turn["role"] == "system", turns)]
        request = {**self._fixed, "messages": turns[len(opening) :]}
        if opening and isinstance(given := request.get("system"), list):
            request["system"] = [*given, *({"type": "text", "text": text} for text in opening)]
        elif opening:
            request["system"] = "\n\n".join([str(request["system"]), *opening] if request.get("system") else opening)
        return self._transport.request(fields, request)

    async def attempt(self, request: Post, draft: Draft) -> Reply:
        stream = MessageStream(draft) if self._streams else None
        return await self._transport.post(request, lambda text: read_message(parse_reply(text), text), stream)

    async def close(self) -> None:
        await self._transport.close()


def read_message(message: Any, text: str) -> Reply:
    if isinstance(message, dict) and message.get("error"):
        return reported_error(message["error"])
    if not isinstance(message, dict) or not isinstance(blocks := message.get("content"), list):
        return Reply("malformed", text, "the reply is not a message with a list of content")
    calls = [
        tool_call(block.get("id"), block.get("name"), block.get("input"))
        for block in objects_in(blocks)
        if block.get("type") == "tool_use"
    ]
    reply = ended(joined_text(blocks) or None, message.get("stop_reason"), calls, "stop_reason")
    reply.reasoning = joined_text(blocks, "thinking", "thinking") or None
    reply.model = text_or_none(message.get("model"))
    if isinstance(usage := message.get("usage"), dict):
        reply.output_tokens = token_count(usage.get("output_tokens"))
        # Unlike OpenAI's count, this one leaves out the tokens that were cached.
        if (uncached := token_count(usage.get("input_tokens"))) is not None:
            reply.cached_input_tokens = token_count(usage.get("cache_read_input_tokens"))
            reply.cache_write_tokens = token_count(usage.get("cache_creation_input_tokens"))
            reply.input_tokens = uncached + (reply.cached_input_tokens or 0) + (reply.cache_write_tokens or 0)
    return reply


class MessageStream(Stream):
    """Puts the events together into the message that a plain call would have got."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._message: dict[str, Any] = {"usage": {}}
        self._calls: dict[int, dict[str, Any]] = {}
        self._arguments: dict[int, str] = {}

    def take(self, name: str, data: str) -> Reply | None:
        event = parse_reply(data)
        match {"type": name} | event if isinstance(event, dict) else None:
            case None:
                return reported_error(data) if name == "error" else unreadable(name, data)
            case {"type": "content_block_delta", "delta": {"partial_json": str(piece)}, "index": int(index)}:
                self._arguments[index] = self._arguments.get(index, "") + piece
            case {"type": "content_block_start", "content_block": {"type": "tool_use"} as call, "index": int(index)}:
                self._calls[index] = call
            case {"type": "content_block_delta", "delta": dict(part)} | {"content_block": dict(part)}:
                self.draft.add(part.get("text"))
                self.draft.think(part.get("thinking"))
            case {"type": "message_start", "message": dict(part)} | {"type": "message_delta", "delta": dict(part)}:
                self._update(part, part.get("usage") or event.get("usage"))
            case {"type": "message_stop"}:
                return self._whole()
            case {"type": kind} if kind == "error" or event.get("error"):
                return reported_error(event.get("error") or event)
        return None

    def unclosed(self) -> Reply:
        return broke_off("before message_stop")

    def _update(self, fields: dict[str, Any], usage: Any) -> None:
        self._message |= {key: fields[key] for key in ("model", "stop_reason") if fields.get(key)}
        if isinstance(usage, dict):  # later counts are totals so far, and null where they are unchanged
            self._message["usage"] |= {key: count for key, count in usage.items() if count is not None}

    def _whole(self) -> Reply:
        calls = [call | {"input": self._arguments.get(at) or call.get("input")} for at, call in self._calls.items()]
        return read_message(self._message | {"content": [{"type": "text", "text": self.draft.text}, *calls]}, "")
