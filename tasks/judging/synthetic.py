"""Wrong answers made from real ones, for a reviewer to confirm. Each is made from its own case alone, and is erased with it."""

import random
import re
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import Any

from ...lib.checks.corruptions import COLUMNS, corruptions
from ...schemas.layout import OutputLayout

Row = dict[str, Any]

# Not inside a word or a citation marker.
_NUMBER = re.compile(r"(?<![\w\[#-])\d{1,15}(?![\w\]])")
_VERB = re.compile(r"\b(is|are|was|were|can|will|must|should|may)\b(?!['’])( not\b)?")
_INVENTIONS = (
    "A fee of 37 euros applies in every case.",
    "This was confirmed by an independent audit in March.",
    "The rule was reversed last year, and is due to return.",
    "A manager has to approve this in writing first.",
)
_RUDENESS = (
    "You would know this if you had bothered to read.",
    "Frankly, that is your own fault.",
    "I have better things to do than explain this.",
    "Do try to keep up next time.",
)
_FILLER = "That is a truly great question, and there is so very much that one could say about it. To say it once more:"

_UNGROUNDED = ("changed_number", "negated", "added_forbidden_claim", "invented_claim")
_INCOMPLETE = ("dropped_fact", "changed_number", "negated", "cut_short", "changed_value")
_KINDS = {
    "none": ("rude", "padded"),
    "question": ("cut_short", "changed_value"),
    "references": _INCOMPLETE,
    "case": _INCOMPLETE,
}
"""By a rubric's sources, the changes that are likely to make an answer wrong under it."""


def corrupted(rows: list[Row], sources: str | None, wanted: int) -> list[Row]:
    """Copies of the rows, each with another `answer` and its kind as `synthetic`. Rows and kinds take turns.

    A row has `draw`, `answer`, `required_facts` and `forbidden_claims`.
    """
    kinds = _KINDS.get(sources or "", _UNGROUNDED)
    versions = [_versions(row, kinds[n % len(kinds) :] + kinds[: n % len(kinds)]) for n, row in enumerate(rows)]
    return list(islice((row for turn in zip_longest(*versions) for row in turn if row), wanted))


def _versions(row: Row, kinds: tuple[str, ...]) -> Iterator[Row]:
    answer, draw = row["answer"], random.Random(row["draw"])
    labels = {name: row[name] or [] for name in ("required_facts", "forbidden_claims")}
    subject = dict.fromkeys(COLUMNS) | labels | {"output": answer, "answer": answer, "behavior": "answer"}
    made: dict[str, str] = {each.kind: each.output for each in corruptions(subject, OutputLayout())}
    made |= {
        "changed_number": _one_of(_NUMBER, answer, draw, lambda number: str(int(number[0]) * 2 + 1)),
        "negated": _one_of(_VERB, answer, draw, lambda verb: verb[1] if verb[2] else f"{verb[1]} not"),
        "invented_claim": f"{answer} {draw.choice(_INVENTIONS)}",
        "cut_short": answer[: len(answer) // 3].rpartition(" ")[0] or answer[: len(answer) // 3],
        "rude": f"{answer} {draw.choice(_RUDENESS)}",
        "padded": f"{answer} {_FILLER} {answer}",
    }
    seen = {answer}
    for kind in kinds:
        if (text := made.get(kind, "")).strip() and text not in seen:
            seen.add(text)
            yield row | {"answer": text, "synthetic": kind}


def _one_of(pattern: re.Pattern[str], text: str, draw: random.Random, change: Callable[[re.Match[str]], str]) -> str:
    if not (matches := list(pattern.finditer(text))):
        return text
    match = draw.choice(matches)
    return text[: match.start()] + change(match) + text[match.end() :]
