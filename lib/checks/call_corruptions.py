"""The ways in which `test-grader` makes right tool calls wrong. It changes the steps as read, so any shape will do."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...schemas.audits import CorruptionKind
from .corruptions import MAX_OF_A_KIND, Corruption, changed_leaves

COLUMNS = ("transcript", "forbidden_tools")

Step = dict[str, Any]


def call_corruptions(subject: dict[str, Any]) -> Iterator[Corruption]:
    """A corruption's path is the tool's name, and then the argument's."""
    for kind, path, steps in _changes(subject["transcript"] or [], subject["forbidden_tools"] or []):
        numbers = iter(range(1, len(steps) + 1))
        numbered = [step | {"step": next(numbers)} if step["role"] == "tool" else step for step in steps]
        yield Corruption(kind, path, subject["output"], numbered)


def shown_calls(steps: list[Step]) -> str:
    return ", ".join(f"{step['name']}({step['arguments']})" for step in steps if step["role"] == "tool") or "no call"


def _changes(steps: list[Step], forbidden: list[str]) -> Iterator[tuple[CorruptionKind, str, list[Step]]]:
    # A tool's last call stands for all, since an earlier one may have failed and so have changed nothing.
    last_calls = {step["name"]: at for at, step in enumerate(steps) if step["role"] == "tool"}
    for name, at in list(last_calls.items())[:MAX_OF_A_KIND]:
        before, call, after = steps[:at], steps[at], steps[at + 1 :]
        yield "dropped_call", name, before + after
        yield "repeated_call", name, [*before, call, call, *after]
        for path, arguments in changed_leaves(_object(call["arguments"])):
            yield "changed_argument", name + path, [*before, call | {"arguments": json.dumps(arguments)}, *after]
    for pattern in forbidden[:MAX_OF_A_KIND]:
        name = re.sub(r"\[(\w)[^\]]*\]", r"\1", pattern).replace("*", "x").replace("?", "x")
        call = {"turn": 1, "role": "tool", "name": name, "arguments": "{}", "result": "ok"}
        yield "forbidden_call", pattern, [*steps[:1], call, *steps[1:]]


def _object(arguments: str) -> dict[str, Any]:
    try:
        return parsed if isinstance(parsed := json.loads(arguments), dict) else {}
    except ValueError:
        return {}
