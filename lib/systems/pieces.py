"""What a user's generator yields. It does its work as it is read, so that has to happen within the timeout too."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from .further_parts import FurtherParts
from .replies import Draft, Reply, too_large


class Unusable(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Pieces:
    """A tool's: text is joined, and anything else is a list, such as one of rows."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = self._room = max_bytes
        self._all: list[Any] = []

    def generator_in(self, result: Any) -> Any:
        return result

    def read(self, result: Any) -> Any:
        if not isinstance(generator := self.generator_in(result), Iterator):
            return result
        for piece in generator:
            self._add(piece)
        return self._whole(result)

    async def read_later(self, result: Any) -> Any:
        if not isinstance(generator := self.generator_in(result), AsyncIterator):
            return self.read(result)
        try:
            async for piece in generator:
                self._add(piece)
        finally:
            if isinstance(generator, AsyncGenerator):
                await generator.aclose()
        return self._whole(result)

    def _add(self, piece: Any) -> None:
        self._count(piece)
        self._all.append(piece)

    def _count(self, piece: Any) -> None:
        # Counted as they come, or a generator that never ends would fill the memory after its call has timed out.
        self._room -= (len(piece) if isinstance(piece, str | bytes) else 0) or 1
        if self._room < 0:
            raise Unusable(too_large(self._max_bytes))

    def _whole(self, result: Any) -> Any:
        given = [piece for piece in self._all if piece is not None]
        return ("".join(given) or None) if all(isinstance(piece, str) for piece in given) else self._all


class AnswerPieces(Pieces):
    """A system's are a stream. They never become a list, in which no check would find a claim that spans two."""

    def __init__(self, max_bytes: int, draft: Draft) -> None:
        super().__init__(max_bytes)
        self._draft, self._parts = draft, FurtherParts()

    def generator_in(self, result: Any) -> Any:
        return result.get("answer") if isinstance(result, dict) else result

    def _add(self, piece: Any) -> None:
        if isinstance(piece, Mapping):
            self._add_parts(piece)
        elif isinstance(piece, str | None):
            self._count(piece)
            self._draft.add(piece)
        else:
            raise _malformed(f"yields a value of type {type(piece).__name__}")

    def _add_parts(self, parts: Mapping[Any, Any]) -> None:
        try:
            written = to_json(dict(parts))  # which also copies what the generator may go on to change
        except PydanticSerializationError as error:
            raise _malformed(f"yields a mapping that is not JSON ({error})") from error
        self._count(written)
        for name, value in from_json(written).items():
            self._parts.report(name, value)

    def _whole(self, result: Any) -> Any:
        if isinstance(result, dict):
            self._add_parts({name: value for name, value in result.items() if name != "answer"})
        text, parts = self._draft.text, self._parts.latest
        if not parts:
            return text or None
        if not text.strip():
            raise _malformed(f"yields no text, only mappings with {', '.join(parts)[:200]}")
        if parts.get("answer", text) != text:
            raise _malformed("yields a mapping whose 'answer' is not its joined text")
        return self._parts.beside(text)


def _malformed(what: str) -> Unusable:
    advice = "yield the answer as text and further parts as mappings, or return a whole value"
    return Unusable(Reply("malformed", error=f"the generator {what}; {advice}"))
