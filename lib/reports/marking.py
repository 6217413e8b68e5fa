"""Two outputs laid out for reading, with what differs between them marked."""

import json
from typing import Any, NamedTuple

import regex
from rapidfuzz.distance import Indel, Postfix, Prefix

# A script that is written without spaces is compared a character at a time.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = rf"[\w--{_UNSPACED}]+"
_TOKEN = regex.compile(rf'(?V1s)"[A-Za-z0-9_./\-]{{1,80}}"|{_WORD}(?:[\-./]{_WORD})*|\s+|\X')
_MOST_COMPARED = 20_000
"""Characters from the first difference on. The comparison's memory grows with the square of this."""
_SURROUNDINGS = 200


class Stretch(NamedTuple):
    text: str
    differs: bool


class Gap(NamedTuple):
    """Text that a page has no room for."""

    characters: int
    is_same: bool


def laid_out(output: str) -> str:
    """A JSON object with a field a line. Anything that parsing would alter, such as a repeated key, stays as it came."""
    try:
        value = json.loads(output)
        forms = {"".join(json.dumps(value, ensure_ascii=escaped).split()) for escaped in (True, False)}
    except (ValueError, RecursionError):
        return output
    if not isinstance(value, dict) or not value or "".join(output.split()) not in forms:
        return output
    return "{\n" + ",\n".join(f"  {_json(name)}: {_json(item)}" for name, item in value.items()) + "\n}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def marked(before: str, now: str) -> tuple[list[Stretch], list[Stretch]]:
    # What both begin and end with is set aside, but for enough that no word is cut.
    start = max(Prefix.similarity(before, now) - _SURROUNDINGS, 0)
    end = max(Postfix.similarity(before[start + _SURROUNDINGS :], now[start + _SURROUNDINGS :]) - _SURROUNDINGS, 0)
    middles = [text[start : len(text) - end] for text in (before, now)]
    old, new = (_TOKEN.findall(middle[:_MOST_COMPARED]) for middle in middles)
    steps = Indel.opcodes(old, new)

    def whole(middle: str, compared: list[Stretch]) -> list[Stretch]:
        rest = [Stretch(middle[_MOST_COMPARED:], True), Stretch(now[len(now) - end :], False)]
        return _joined([Stretch(now[:start], False), *compared, *rest])

    return (
        whole(middles[0], [Stretch("".join(old[s.src_start : s.src_end]), s.tag != "equal") for s in steps]),
        whole(middles[1], [Stretch("".join(new[s.dest_start : s.dest_end]), s.tag != "equal") for s in steps]),
    )


def _joined(spans: list[Stretch]) -> list[Stretch]:
    """A changed phrase is one mark, though the spaces inside it match."""
    spans = [span for span in spans if span.text]
    joined: list[Stretch] = []
    for index, (text, differs) in enumerate(spans):
        differs = differs or (
            text == " " and 0 < index < len(spans) - 1 and spans[index - 1].differs and spans[index + 1].differs
        )
        if joined and joined[-1].differs == differs:
            text = joined.pop().text + text
        joined.append(Stretch(text, differs))
    return joined


def fitted(spans: list[Stretch], room: int, is_compared: bool) -> list[Stretch | Gap]:
    """At most `room` characters. What both sides say gives way first, so that a difference stays in view."""
    parts: list[Stretch | Gap] = []
    is_too_long = sum(len(span.text) for span in spans) > room
    for span in spans:
        if is_compared and is_too_long and not span.differs and (left_out := len(span.text) - 2 * _SURROUNDINGS) > 100:
            ends = Stretch(span.text[:_SURROUNDINGS], False), Stretch(span.text[-_SURROUNDINGS:], False)
            parts += [ends[0], Gap(left_out, True), ends[1]]
        else:
            parts.append(span)
    for index, part in enumerate(parts):
        if isinstance(part, Stretch) and (room := room - len(part.text)) < 0:
            later = sum(len(each.text) if isinstance(each, Stretch) else each.characters for each in parts[index + 1 :])
            return [*parts[:index], Stretch(part.text[:room], part.differs), Gap(later - room, False)]
    return parts
