"""Two outputs laid out for reading, with what differs between them marked."""

import json
import re
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

_TOKEN = re.compile(r'"[\w./-]{1,80}"|\w+(?:[-./]\w+)*|\s+|.', re.DOTALL)


class Stretch(NamedTuple):
    text: str
    differs: bool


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
    old, new = _TOKEN.findall(before), _TOKEN.findall(now)
    steps = Indel.opcodes(old, new)
    return (
        _joined([Stretch("".join(old[step.src_start : step.src_end]), step.tag != "equal") for step in steps]),
        _joined([Stretch("".join(new[step.dest_start : step.dest_end]), step.tag != "equal") for step in steps]),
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
