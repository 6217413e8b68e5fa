"""Two transcripts lined up step by step, and where they part."""

import json
from itertools import zip_longest
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

Step = dict[str, Any]
"""A row of the table `steps`. Where its texts were cut, `whole` has a hash of each."""


class Row(NamedTuple):
    before: Step | None
    now: Step | None

    @property
    def acts_differently(self) -> bool:
        if self.before and self.now:
            return _act(self.before) != _act(self.now) or _whole(self.before, "result") != _whole(self.now, "result")
        return any(step["role"] != "assistant" for step in self if step)

    @property
    def differs(self) -> bool:
        return (
            not (self.before and self.now)
            or self.acts_differently
            or _whole(self.before, "text") != _whole(self.now, "text")
        )


def lined_up(before: list[Step], now: list[Step]) -> list[Row]:
    """Like calls share a row, and so do the unlike ones between them."""
    rows: list[Row] = []
    old = new = 0
    for block in Indel.opcodes([*map(_act, before)], [*map(_act, now)]).as_matching_blocks():
        rows += (Row(*pair) for pair in zip_longest(before[old : block.a], now[new : block.b]))
        old, new = block.a + block.size, block.b + block.size
        rows += map(Row, before[block.a : old], now[block.b : new])
    return rows


def parting(rows: list[Row]) -> int | None:
    """The first row with another call or result. Models seldom word a reply alike twice, so words count only after that."""
    by_acts = (index for index, row in enumerate(rows) if row.acts_differently)
    return next(by_acts, next((index for index, row in enumerate(rows) if row.differs), None))


def heading(step: Step) -> str:
    return f"step {step['step']}" if step["role"] == "tool" else step["role"]


def said(step: Step) -> str:
    return f"{step['name']} {step['arguments'] or ''}".strip() if step["role"] == "tool" else step["text"] or ""


def _act(step: Step) -> str:
    try:
        arguments = json.dumps(json.loads(step["arguments"] or "null"), sort_keys=True)
    except (ValueError, RecursionError):
        arguments = _whole(step, "arguments")
    return repr((step["turn"], step["role"], step["name"], arguments))


def _whole(step: Step, column: str) -> Any:
    return step.get("whole", step)[column]
