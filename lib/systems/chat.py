"""What the chat protocols share: the conversation that a case becomes, and the text of a reply."""

from typing import Any
from urllib.parse import urlsplit

from ...schemas.systems import ModelSystem
from .templates import text_template

STOPPED_FOR_A_TOOL = "the model stopped to call a tool, so its text is not the answer"


class Conversation:
    def __init__(self, settings: ModelSystem, place: str) -> None:
        self._prompt = text_template(settings.prompt, f"{place}.{'prompt_file' if settings.prompt_file else 'prompt'}")
        self._system = (
            text_template(settings.system_prompt, f"{place}.system_prompt") if settings.system_prompt else None
        )

    def messages(self, case: dict[str, Any]) -> list[dict[str, str]]:
        """The system prompt, the case's messages, and the prompt as the last turn.

        A case with no question has one in its last message, where that is the user's.
        """
        history = case.get("messages", [])
        if "question" not in case and history[-1]["role"] == "user":
            case, history = {**case, "question": history[-1]["content"]}, history[:-1]
        opening = [{"role": "system", "content": self._system(case)}] if self._system else []
        closing = [{"role": "user", "content": self._prompt(case)}] if "question" in case else []
        return [*opening, *history, *closing]


def endpoint(base_url: str, path: str) -> str:
    parts = urlsplit(base_url)
    return parts._replace(path=parts.path.rstrip("/") + path).geturl()


def joined_text(blocks: list[Any]) -> str:
    """The text among a reply's blocks, without its thinking or its tool calls."""
    texts = (block.get("text") for block in blocks if isinstance(block, dict) and block.get("type") == "text")
    return "".join(text for text in texts if isinstance(text, str))
