"""What a user's generator yields. It does its work as it is read, so that has to happen within the timeout too."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from .further_parts import FurtherParts
from .replies import Draft, Reply, too_large

_KEYS_OF_TEXT = {"answer", "choices", "chunk", "content", "delta", "text", "token"}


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
    """A system's are a stream. Text never becomes a list, in which no check would find a claim that spans two pieces."""

    def __init__(self, max_bytes: int, draft: Draft) -> None:
        super().__init__(max_bytes)
        self._draft = draft

    def generator_in(self, result: Any) -> Any:
        return result.get("answer") if isinstance(result, dict) else result

    def _add(self, piece: Any) -> None:
        if isinstance(piece, str | None):
            self._count(piece)
            self._draft.add(piece)
        elif isinstance(piece, bytes):
            raise _malformed("yields a value of type bytes")
        else:
            try:  # which also copies what the generator may go on to change
                written = to_json(dict(piece) if isinstance(piece, Mapping) else piece)
            except PydanticSerializationError as error:
                raise _malformed(f"yields a value that is not JSON ({error})") from error
            self._count(written)
            self._all.append(from_json(written))

    def _whole(self, result: Any) -> Any:
        if isinstance(result, dict) and (rest := {name: value for name, value in result.items() if name != "answer"}):
            self._add(rest)
        text, parts = self._draft.text, FurtherParts()
        if not self._all:
            return text or None
        for piece in self._all:
            for name, value in piece.items() if isinstance(piece, dict) else ():
                parts.report(name, value)
        if not (text or isinstance(result, dict)) and _KEYS_OF_TEXT.isdisjoint(parts.latest):
            return self._all  # records, and no stream
        if not all(isinstance(piece, dict) for piece in self._all):
            raise _malformed("yields a value that is neither text nor a mapping")
        if not text.strip():
            raise _malformed(f"yields no text, only mappings with {', '.join(parts.latest)[:200]}")
        if parts.latest.get("answer", text) != text:
            raise _malformed("yields a mapping whose 'answer' is not its joined text")
        return parts.beside(text)


def _malformed(what: str) -> Unusable:
    advice = "yield the answer as text and further parts as mappings, or return a whole value"
    return Unusable(Reply("malformed", error=f"the generator {what}; {advice}"))
