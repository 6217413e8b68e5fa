"""What each request of a conversation is made from: the present turn, and all that has been said before it."""

import re
from dataclasses import dataclass

from ...schemas.layout import OutputLayout
from ...schemas.values import as_output
from .chat import SINCE, ModelClient
from .replies import Call, Fields, Message, Reply, parse_reply, pick, thinking_length

_FENCED = re.compile(r"(?s)\s*```\w*\s*(.*?)\s*```\s*")


class Speaker:
    """Speaks for one case. Only `begin` brings a turn into a request, so none is sent early."""

    def __init__(self, case: Fields) -> None:
        self._case = {name: value for name, value in case.items() if name != "turns"}
        self.says: list[str | None] = case.get("turns") or [case.get("question")]
        self.has_turns = "turns" in case
        self.now = self._case
        """The sent fields of the present turn."""

    def begin(self, turn: int) -> None:
        if self.has_turns:
            earlier = self._case.get("messages", [])
            self.now = self._case | {"question": self.says[turn - 1], "turn": turn, "messages": earlier}

    def hear(self, reply: Reply, session: str) -> None:
        self._case["session"] = self.now["session"] = session

    def request(self) -> Fields:
        return self.now


class ToModel(Speaker):
    """Each request repeats the one before and adds to it, which signed thinking and a provider's cache both need."""

    def __init__(self, case: Fields, client: ModelClient) -> None:
        super().__init__(case)
        self._client = client
        self._first = self.now
        self._since: list[Message] = []

    def begin(self, turn: int) -> None:
        super().begin(turn)
        if turn == 1:
            self._first = self.now
        else:
            self._since.append(self._client.asking(self.now))

    def hear(self, reply: Reply, session: str) -> None:
        super().hear(reply, session)
        self._since += reply.messages

    def give(self, answered: list[tuple[Call, str]]) -> list[Message]:
        self._since += (results := self._client.results(answered))
        return results

    def request(self) -> Fields:
        return self._first | {SINCE: self._since}


@dataclass(frozen=True)
class Habits:
    """How an application takes a conversation."""

    layout: OutputLayout
    reads_question: bool


class ToApplication(Speaker):
    def __init__(self, case: Fields, habits: Habits) -> None:
        super().__init__(case)
        self._habits = habits

    def hear(self, reply: Reply, session: str) -> None:
        super().hear(reply, session)
        if self.has_turns:
            answer = {"role": "assistant", "content": answer_in(reply.output or "", self._habits.layout)}
            self._case["messages"] = [*self._with_question(), answer]

    def request(self) -> Fields:
        if self.has_turns and not self._habits.reads_question:
            return self.now | {"messages": self._with_question()}
        return self.now

    def _with_question(self) -> list[Message]:
        return [*self.now["messages"], {"role": "user", "content": self.now["question"]}]


def answer_in(output: str, layout: OutputLayout) -> str:
    """The text that a chat client would show of an output, and so send back. JSON with no answer in it goes whole."""

    def said(text: str) -> str:
        start = thinking_length(text) if layout.thinking == "drop" and parse_reply(text) is None else 0
        return text[start:] if text[:start].strip() else text

    text = said(output)
    document = parse_reply(fenced[1] if layout.code_fence and (fenced := _FENCED.fullmatch(text)) else text)
    if isinstance(document, dict):
        answer = pick(document, layout.answer, text)
        return "" if answer is None else said(as_output(answer))
    return said(document) if isinstance(document, str) else text
