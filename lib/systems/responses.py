"""OpenAI's Responses API."""

from typing import Any

from ...schemas.systems import OpenAISystem
from .chat import SINCE, ModelClient, described, ended, joined_text, objects_in, offered
from .failures import reported_error
from .openai import open_transport
from .replies import Call, Draft, Fields, Message, Reply, parse_reply, pick, text_or_none, token_count
from .secrets import Secrets
from .shapes import for_responses
from .streams import Stream, broke_off, unreadable
from .transport import Post


class ResponsesClient(ModelClient):
    def __init__(self, settings: OpenAISystem, secrets: Secrets, place: str) -> None:
        super().__init__(settings, place)
        # Unless it is told otherwise, this API makes a tool's schema strict, and so every argument required.
        params = offered(
            settings, secrets.revealed["params"], lambda tool: {"type": "function", "strict": False} | described(tool)
        )
        # Unlike Chat Completions, this API keeps what it is sent unless it is told not to.
        defaults = {"store": False} | ({"stream": True} if settings.stream else {})
        self._fixed = {"model": settings.model, **defaults, **params}
        self._transport = open_transport(settings, secrets, place, "/responses")

    def request(self, fields: Fields) -> Post:
        items = [*self._opening(fields, for_responses), *fields.get(SINCE, ())]
        return self._transport.request(fields, {**self._fixed, "input": items})

    def results(self, answered: list[tuple[Call, str]]) -> list[Message]:
        return [{"type": "function_call_output", "call_id": call.id, "output": result} for call, result in answered]

    async def attempt(self, request: Post, draft: Draft) -> Reply:
        stream = ResponseStream(draft) if self._streams else None
        return await self._transport.post(request, lambda text: read_response(parse_reply(text), text), stream)


def read_response(response: Any, text: str) -> Reply:
    match response:
        case {"error": error} if error:
            reply = reported_error(error)
        case {"output": list(items)}:
            status = response.get("status")
            reason = pick(response, "$.incomplete_details.reason") if status == "incomplete" else None
            reply = _read_items(objects_in(items), reason or status)
        case _:
            return Reply("malformed", text, "the reply is not a response with a list of output")
    reply.input_tokens = token_count(pick(response, "$.usage.input_tokens"))
    reply.cached_input_tokens = token_count(pick(response, "$.usage.input_tokens_details.cached_tokens"))
    reply.cache_write_tokens = token_count(pick(response, "$.usage.input_tokens_details.cache_write_tokens"))
    reply.output_tokens = token_count(pick(response, "$.usage.output_tokens"))
    reply.model = text_or_none(response.get("model"))
    return reply


def _read_items(items: list[dict[str, Any]], reason: Any) -> Reply:
    said, thoughts, refusal, calls = [], [], "", []
    for item in items:
        content = item.get("content")
        match item.get("type"):
            case "message" if _is_commentary(item):
                thoughts.append(joined_text(content, "output_text"))
            case "message":
                said.append(joined_text(content, "output_text"))
                if item.get("status") == "incomplete" and reason in (None, "completed"):
                    reason = "incomplete"
                refusal += joined_text(content, "refusal", "refusal")
            case "reasoning":
                thoughts += [text_or_none(part.get("text")) for part in objects_in(content or item.get("summary"))]
            case "function_call" | "custom_tool_call":
                calls.append(Call(item.get("call_id"), item.get("name"), item.get("arguments", item.get("input"))))
    reply = ended("\n\n".join(filter(None, said)) or None, reason, calls, "status")
    if refusal:
        reply.status, reply.error = "refused", f"the model refused: {refusal}"
    reply.reasoning = "\n\n".join(filter(None, thoughts)) or None
    reply.messages = items
    reply.uses_tools = any(item.get("type") not in ("message", "reasoning") for item in items)
    return reply


def _is_commentary(item: Any) -> bool:
    """What a model says on its way to the answer."""
    return pick(item, "$.phase") == "commentary"


class ResponseStream(Stream):
    """The last event has the whole response. The others give the timing, and the text if that event never comes."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._in_commentary = False
        self._items: list[Any] = []

    def take(self, name: str, data: str) -> Reply | None:
        event = parse_reply(data)
        if not isinstance(event, dict):
            if data.strip() == "[DONE]":
                return self.unclosed()
            return reported_error(data) if name == "error" else unreadable(name, data)
        match event.get("type") or name:
            case "response.output_text.delta":
                (self.draft.think if self._in_commentary else self.draft.add)(event.get("delta"))
            case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
                self.draft.think(event.get("delta"))
            case "response.output_item.added":
                self._in_commentary = _is_commentary(event.get("item"))
            case "response.output_item.done":
                self._items.append(event.get("item"))
            case "response.completed" | "response.incomplete" | "response.failed" as kind:
                return self._whole(event.get("response"), kind.removeprefix("response."))
            case kind if kind == "error" or event.get("error"):
                return reported_error(event.get("error") or event)
        return None

    def unclosed(self) -> Reply:
        return broke_off("before the response was complete")

    def _whole(self, response: Any, status: str) -> Reply:
        response = dict(response) if isinstance(response, dict) else {}
        if status != "completed" or not response.get("status"):
            response["status"] = status
        # Some servers do not repeat all the output at the end.
        said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": self.draft.text}]}
        items = max(objects_in(response.get("output")), self._items, key=len)
        return read_response(response | {"output": items or [said]}, "")
