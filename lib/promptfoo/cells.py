"""The assertions that promptfoo's sheets write in one cell, such as `contains: 14 days`."""

import re
from typing import Any

from ...schemas.sources import Mapped

ASSERTION_COLUMNS = ("__expected", "__expected1")

_OTHER_NAMES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
_TYPES = r"""
    i?contains(?:-[a-z]+)? | is-[a-z-]+ | equals | regex | starts-with | levenshtein | latency | cost | word-count
    | similar(?::(?:cosine|dot|euclidean))? | javascript | python | ruby | webhook | fn | eval | grade | classifier
    | [a-z]+-rubric | factuality | g-eval | model-graded-[a-z]+ | (?:answer|context|conversation)-[a-z]+ | moderation
    | guardrails | perplexity(?:-score)? | rouge-[a-z] | bleu | gleu | meteor | pi | finish-reason | select-best
    | max-score | trace-[a-z-]+ | tool-call-f1 | skill-used | trajectory
"""
_ASSERTION = re.compile(rf"(not-)?({_TYPES})(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.VERBOSE | re.DOTALL)


def assertion_in(cell: str) -> dict[str, Any]:
    """As a configuration would have it. A cell that names no type is the expected output."""
    if cell.startswith("file://"):
        return {"type": "code", "value": cell}
    if not (match := _ASSERTION.fullmatch(cell.strip())):
        return {"type": "equals", "value": cell}
    negation, type, threshold, value = match.groups()
    assertion = {"type": (negation or "") + _OTHER_NAMES.get(type, type), "value": value and value.strip()}
    return assertion | ({"threshold": float(threshold)} if threshold else {})


def refuse_assertions(row: dict[str, Any], source: Mapped) -> None:
    """As a label, `not-contains: 30 days` would be the text that is expected; kept aside, it would check nothing."""
    for column, cell in row.items():
        if column.startswith("__expected") and column not in source.ignore:
            is_literal = not isinstance(cell, str) or assertion_in(cell) == {"type": "equals", "value": cell}
            if not (is_literal and column in source.columns.values()):
                raise ValueError(
                    f"'{column}' holds promptfoo's assertions; `passline init DIR --from FILE` turns this file, "
                    "or the configuration that names it, into cases and checks"
                )
