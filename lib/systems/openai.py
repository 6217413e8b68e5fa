"""OpenAI's Chat Completions protocol, which most model servers speak."""

from typing import Any

from ...schemas.systems import OpenAISystem
from ...schemas.values import as_output
from ..suites.placeholders import inert
from .chat import SINCE, ModelClient, described, ended, endpoint, is_cut_short, joined_text, objects_in, offered
from .failures import reported_error
from .replies import Call, Draft, Fields, Message, Reply, parse_reply, pick, text_or_none, token_count
from .secrets import Secrets
from .shapes import for_chat
from .streams import Stream, broke_off, unreadable
from .transport import Post, Transport

_STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
_JOINED_TEXTS = ("refusal", "reasoning_content", "reasoning")
_READ_APART = {"role", "content", "tool_calls", "function_call"}


def open_transport(settings: OpenAISystem, secrets: Secrets, place: str, path: str) -> Transport:
    key = {"authorization": f"Bearer {inert(secrets.api_key)}"} if secrets.api_key else {}
    return Transport(settings, endpoint(secrets.revealed["base_url"], path), key | secrets.revealed["headers"], place)


class OpenAIClient(ModelClient):
    def __init__(self, settings: OpenAISystem, secrets: Secrets, place: str) -> None:
        super().__init__(settings, place)
        params = offered(
            settings, secrets.revealed["params"], lambda tool: {"type": "function", "function": described(tool)}
        )
        self._fixed = {"model": settings.model, **(_STREAMED if settings.stream else {}), **params}
        if self._fixed.get("stream_options", ...) is None:  # for a server that refuses the key
            del self._fixed["stream_options"]
        self._transport = open_transport(settings, secrets, place, "/chat/completions")

    def request(self, fields: Fields) -> Post:
        messages = [*self._opening(fields, for_chat), *map(_sent_back, fields.get(SINCE, ()))]
        return self._transport.request(fields, {**self._fixed, "messages": messages})

    def results(self, answered: list[tuple[Call, str]]) -> list[Message]:
        return [{"role": "tool", "tool_call_id": call.id, "content": result} for call, result in answered]

    async def attempt(self, request: Post, draft: Draft) -> Reply:
        stream = CompletionStream(draft) if self._streams else None
        return await self._transport.post(request, lambda text: read_completion(parse_reply(text), text), stream)


def _sent_back(message: Message) -> Message:
    """Servers need their thinking and signatures again, but refuse some of their own blanks, such as `tool_calls: []`."""
    return {"role": "assistant"} | {
        key: value for key, value in message.items() if key == "content" or value not in (None, [])
    }


def read_completion(completion: Any, text: str) -> Reply:
    match completion:
        case {"error": error} if error:
            reply = reported_error(error)
            reply.output = text_or_none(pick(completion, "$.choices[0].message.content"))
        case {"choices": [{"error": error}, *_]} if error:
            return read_completion(completion | {"error": error}, text)
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            reply = _read_choice(message, choice.get("finish_reason"), text)
        case dict():
            reply = Reply("malformed", text, "the reply has no choice")
        case _:
            return Reply("malformed", text, "the reply is not a JSON object")
    if isinstance(usage := completion.get("usage"), dict):
        reply.input_tokens = token_count(usage.get("prompt_tokens"))
        reply.output_tokens = token_count(usage.get("completion_tokens"))
        if isinstance(details := usage.get("prompt_tokens_details"), dict):
            reply.cached_input_tokens = token_count(details.get("cached_tokens"))
            reply.cache_write_tokens = token_count(details.get("cache_write_tokens"))
        # Some servers count reasoning tokens, which they charge for as output, in the total alone.
        if reply.input_tokens is not None and (total := token_count(usage.get("total_tokens"))):
            reply.output_tokens = max(reply.output_tokens or 0, total - reply.input_tokens)
    reply.model = text_or_none(completion.get("model"))
    return reply


def _read_choice(message: dict[str, Any], finish_reason: Any, text: str) -> Reply:
    content, reasoning = _content_and_reasoning(message)
    if not isinstance(content, str | None):
        return Reply("malformed", text, "the message's content is not text")
    calls = [
        Call(call.get("id"), pick(call, "$.function.name"), pick(call, "$.function.arguments"))
        for call in _calls_in(message)
    ]
    reply = ended(content, finish_reason, calls, "finish_reason")
    if refusal := message.get("refusal"):
        reply.status, reply.error = "refused", f"the model refused: {refusal}"
    reply.reasoning = reasoning or None
    reply.messages = [message if "role" in message else {"role": "assistant", **message}]
    return reply


def _content_and_reasoning(message: dict[str, Any]) -> tuple[Any, str | None]:
    content = message.get("content")
    reasoning = text_or_none(message.get("reasoning_content") or message.get("reasoning"))
    if isinstance(content, list) and all(isinstance(chunk, dict) for chunk in content):
        thoughts = (chunk.get("thinking") for chunk in content)
        reasoning = reasoning or "".join(text_or_none(each) or joined_text(each) for each in thoughts)
        content = joined_text(content)
    return content, reasoning


def _calls_in(message: dict[str, Any]) -> list[dict[str, Any]]:
    if calls := message.get("tool_calls"):
        return objects_in(calls)
    return [{"function": call}] if (call := message.get("function_call")) else []


class CompletionStream(Stream):
    """Puts the first choice's chunks together into the completion that a plain call would have got."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._model = self._usage = self._finish_reason = None
        self._rest: dict[str, Any] = {}
        self._calls: list[dict[str, Any]] = []

    def take(self, name: str, data: str) -> Reply | None:
        chunk = parse_reply(data)
        if not isinstance(chunk, dict):
            if name == "error":
                return reported_error(data)
            return self._completed() if data.strip() == "[DONE]" else unreadable(name, data)
        self._model, self._usage = chunk.get("model") or self._model, chunk.get("usage") or self._usage
        error = chunk.get("error") or ((name == "error" or chunk.get("object") == "error") and chunk)
        for choice in objects_in(chunk.get("choices")):
            if not choice.get("index"):
                error = error or choice.get("error")
                # A gateway's own last chunk may say `stop` after the model's `length`.
                if (reason := choice.get("finish_reason")) and not is_cut_short(self._finish_reason):
                    self._finish_reason = reason
                if isinstance(delta := choice.get("delta"), dict) and not self._add(delta):
                    return Reply("malformed", error="a chunk's content is not text")
                if reason and not self._calls and isinstance(message := choice.get("message"), dict):
                    self._add_rest({"tool_calls": _calls_in(message)})  # a server may give them only here
        return reported_error(error) if error else None

    def unclosed(self) -> Reply:
        return self._completed() if self._finish_reason else broke_off("before the model had finished")

    def _add(self, delta: dict[str, Any]) -> bool:
        content, reasoning = _content_and_reasoning(delta)
        self.draft.think(reasoning)
        self.draft.add(content)
        if len(delta) > 1 or "content" not in delta:
            self._add_rest(delta)
        return isinstance(content, str | None)

    def _add_rest(self, delta: dict[str, Any]) -> None:
        for key, value in delta.items():
            if not value or key in _READ_APART:
                continue
            if key in _JOINED_TEXTS and isinstance(value, str):
                self._rest[key] = (text_or_none(self._rest.get(key)) or "") + value
            elif isinstance(value, list) and isinstance(self._rest.setdefault(key, []), list):
                for piece in value:
                    _add_detail(self._rest[key], piece)
            else:
                self._rest[key] = value
        for part in _calls_in(delta):
            call = self._call_for(part)
            call |= {key: value for key, value in part.items() if value and key != "function"}
            function, arguments = call["function"], pick(part, "$.function.arguments")
            # Some gateways repeat the name in every piece.
            function["name"] = function["name"] or pick(part, "$.function.name")
            function["arguments"] += "" if arguments is None else as_output(arguments)

    def _call_for(self, part: dict[str, Any]) -> dict[str, Any]:
        """Some servers number no call, or every call 0, and then only a new id tells of another."""
        for call in reversed(self._calls):
            if call["index"] == part.get("index") and (part.get("id") or call["id"]) == call["id"]:
                return call
        function = {"name": None, "arguments": ""}
        self._calls.append({"index": part.get("index"), "id": part.get("id"), "type": "function", "function": function})
        return self._calls[-1]

    def _completed(self) -> Reply:
        message = {"role": "assistant", "content": self.draft.text or None, **self._rest}
        for call in self._calls:
            function = call["function"] | {"arguments": call["function"]["arguments"] or "{}"}
            whole = {key: value for key, value in call.items() if key != "index"} | {"function": function}
            message.setdefault("tool_calls", []).append(whole)
        choice = {"message": message, "finish_reason": self._finish_reason}
        return read_completion({"choices": [choice], "model": self._model, "usage": self._usage}, "")


def _add_detail(details: list[Any], piece: Any) -> None:
    """Gateways stream a block of thinking as pieces of one type and index, and need it back whole with its signature."""
    match details[-1:], piece:
        case [dict(last)], {"type": "reasoning.text" | "reasoning.summary"} if all(
            last.get(key) == piece.get(key) for key in ("type", "index")
        ):
            texts = {key: f"{last.get(key) or ''}{piece[key]}" for key in ("text", "summary") if piece.get(key)}
            last |= {key: value for key, value in piece.items() if value} | texts
        case _:
            details.append(piece)
