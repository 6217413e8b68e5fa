"""Anthropic's Messages protocol."""

from collections import defaultdict
from itertools import groupby, takewhile
from typing import Any

from ...schemas.systems import AnthropicSystem
from ..suites.placeholders import inert
from .chat import SINCE, ModelClient, described, ended, endpoint, joined_text, objects_in, offered
from .failures import reported_error
from .replies import Call, Draft, Fields, Message, Reply, parse_reply, text_or_none, token_count
from .secrets import Secrets
from .shapes import for_anthropic
from .streams import Stream, broke_off, unreadable
from .transport import Post, Transport

_API_VERSION = "2023-06-01"  # 2026-10-21 refuses `temperature`; a suite can choose it under `headers`
_DEFAULT_MAX_TOKENS = 4096  # the protocol requires a limit
_OF_A_PLAIN_REPLY = ("text", "thinking", "redacted_thinking")


class AnthropicClient(ModelClient):
    def __init__(self, settings: AnthropicSystem, secrets: Secrets, place: str) -> None:
        super().__init__(settings, place)
        params = offered(settings, secrets.revealed["params"], lambda tool: described(tool, "input_schema"))
        defaults = {"max_tokens": _DEFAULT_MAX_TOKENS} | ({"stream": True} if settings.stream else {})
        self._fixed = {"model": settings.model, **defaults, **params}
        headers = {"anthropic-version": _API_VERSION} | (
            {"x-api-key": inert(secrets.api_key)} if secrets.api_key else {}
        )
        # Anthropic's SDK takes the address without /v1, and OpenAI's with it.
        url = endpoint(secrets.revealed["base_url"].rstrip("/").removesuffix("/v1"), "/v1/messages")
        self._transport = Transport(settings, url, headers | secrets.revealed["headers"], place)

    def request(self, fields: Fields) -> Post:
        turns = [*self._opening(fields, for_anthropic), *fields.get(SINCE, ())]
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

    def results(self, answered: list[tuple[Call, str]]) -> list[Message]:
        blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": result} for call, result in answered]
        return [{"role": "user", "content": blocks}]


def read_message(message: Any, text: str) -> Reply:
    if isinstance(message, dict) and message.get("error"):
        return reported_error(message["error"])
    if not isinstance(message, dict) or not isinstance(blocks := message.get("content"), list):
        return Reply("malformed", text, "the reply is not a message with a list of content")
    calls = [
        Call(block.get("id"), block.get("name"), block.get("input"))
        for block in objects_in(blocks)
        if block.get("type") == "tool_use"
    ]
    # Neighbouring blocks are one text, cut at its citations.
    passages = (joined_text(list(run)) for _, run in groupby(objects_in(blocks), lambda block: block.get("type")))
    reply = ended("\n\n".join(filter(None, passages)) or None, message.get("stop_reason"), calls, "stop_reason")
    reply.reasoning = joined_text(blocks, "thinking", "thinking") or None
    reply.messages = [{"role": "assistant", "content": blocks}]
    reply.uses_tools = any(block.get("type") not in _OF_A_PLAIN_REPLY for block in objects_in(blocks))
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
        self._blocks: dict[str, dict[str, Any]] = {}
        self._pieces: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        """By the block's index and the key that they fill."""

    def take(self, name: str, data: str) -> Reply | None:
        event = parse_reply(data)
        match {"type": name} | event if isinstance(event, dict) else None:
            case None:
                return reported_error(data) if name == "error" else unreadable(name, data)
            case {"type": "content_block_delta", "delta": dict(part)}:
                self._add(str(event.get("index")), part)
            case {"content_block": dict(part)}:
                self._blocks[index := str(event.get("index"))] = part
                self._add(index, part)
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

    def _add(self, index: str, part: dict[str, Any]) -> None:
        self.draft.add(part.get("text"))
        self.draft.think(part.get("thinking"))
        for key in ("text", "thinking", "signature", "partial_json"):
            if (piece := part.get(key)) and isinstance(piece, str):
                self._pieces[index, key].append(piece)
        if (citation := part.get("citation")) and (block := self._blocks.get(index)):
            block["citations"] = [*objects_in(block.get("citations")), citation]

    def _whole(self) -> Reply:
        for (index, key), pieces in self._pieces.items():
            block, text = self._blocks.setdefault(index, {"type": key}), "".join(pieces)
            if key != "partial_json":
                block[key] = text
            else:  # arguments that were cut off stay the text that they were
                block["input"] = text if (arguments := parse_reply(text)) is None else arguments
        # The API refuses an empty text block, though it streams them.
        blocks = [block for block in self._blocks.values() if block.get("type") != "text" or block.get("text")]
        return read_message(self._message | {"content": blocks}, "")
