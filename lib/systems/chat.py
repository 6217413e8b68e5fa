"""What the chat protocols share: the conversation that a case becomes, and the text, calls and ending of a reply."""

from typing import Any
from urllib.parse import urlsplit

from pydantic_core import to_json

from ...schemas.systems import ModelSystem
from ...schemas.values import Status
from .replies import Fields, Reply, parse_reply
from .templates import text_template

_FINISHED = {"stop", "end_turn", "stop_sequence", "completed", "eos", "eos_token"}
_FOR_A_TOOL = {"tool_calls", "function_call", "tool_use"}
# Only for a closer status and message: any other reason fails too.
_CUT_SHORT: dict[str, tuple[Status, str]] = {
    **dict.fromkeys(
        ("length", "model_length", "max_tokens", "max_output_tokens"), ("truncated", "the reply hit its token limit")
    ),
    **dict.fromkeys(
        ("content_filter", "safety", "recitation", "prohibited_content"), ("refused", "the reply was filtered")
    ),
    "refusal": ("refused", "the model refused"),
    "model_context_window_exceeded": ("truncated", "the reply filled the model's context window"),
    "pause_turn": ("truncated", "the model paused before the end of its turn"),
    "schema_enforcement_failed": ("malformed", "the output does not match the schema that was asked for"),
}


class Conversation:
    def __init__(self, settings: ModelSystem, place: str) -> None:
        self._prompt = text_template(settings.prompt, f"{place}.{'prompt_file' if settings.prompt_file else 'prompt'}")
        self._system = (
            text_template(settings.system_prompt, f"{place}.system_prompt") if settings.system_prompt else None
        )

    def messages(self, fields: Fields) -> list[dict[str, str]]:
        """The system prompt, the case's messages, and the prompt as the last turn.

        A case with no question has one in its last message, where that is the user's.
        """
        case = {name: value for name, value in fields.items() if name != "token"}  # a model must not read it
        history = case.get("messages", [])
        if "question" not in case and history[-1]["role"] == "user":
            case, history = {**case, "question": history[-1]["content"]}, history[:-1]
        opening = [{"role": "system", "content": self._system(case)}] if self._system else []
        closing = [{"role": "user", "content": self._prompt(case)}] if "question" in case else []
        return [*opening, *history, *closing]


def endpoint(base_url: str, path: str) -> str:
    parts = urlsplit(base_url)
    return parts._replace(path=parts.path.rstrip("/") + path).geturl()


def joined_text(blocks: Any, type: str = "text", key: str = "text") -> str:
    """The text in a reply's blocks of one type."""
    texts = (block.get(key) for block in objects_in(blocks) if block.get("type") == type)
    return "".join(text for text in texts if isinstance(text, str))


def objects_in(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def tool_call(id: Any, name: Any, arguments: Any) -> dict[str, Any]:
    """Arguments that are not JSON, as when they were cut off, stay the text that they were."""
    if isinstance(arguments, str) and (parsed := parse_reply(arguments.strip() or "{}")) is not None:
        arguments = parsed
    return {"id": id, "name": name, "arguments": {} if arguments is None else arguments}


def ended(text: str | None, reason: Any, calls: list[dict[str, Any]], field: str) -> Reply:
    """A model's reply, by why it stopped. A reason that is not known to be good is not. `field` is its name there."""
    reply = Reply("ok", text, tool_calls=to_json(calls).decode() if calls else None)
    word = "stop" if reason in (None, "") else str(reason).lower()
    if word not in _FINISHED and word not in _FOR_A_TOOL:
        reply.status, cause = _CUT_SHORT.get(
            word, ("truncated", "the reply did not end in a way that is known to be whole")
        )
        reply.error = f"{cause} ({field}: {reason})"
    elif not text or text.isspace():
        reply.status, reply.error = "empty", f"the reply has no text ({field}: {reason})"
    elif calls or word in _FOR_A_TOOL:
        reply.status, reply.error = "truncated", "the model stopped to call a tool, so its text is not the answer"
    return reply
