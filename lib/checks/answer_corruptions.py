"""Near misses of a number or an option, in the words that the system used, so that `output.extract` still matches."""

import re
from collections.abc import Iterator

from ...schemas.answer_checks import NOT_OPTIONS, OPTIONS_JOINED_BY, Choice
from ...schemas.audits import CorruptionKind

_NUMBER = re.compile(r"(?<![\w\[.])\d+(?:(?:[.,]|\{,\})\d+)*")

NearMiss = tuple[CorruptionKind, str]


def of_number(text: str) -> Iterator[NearMiss]:
    if _NUMBER.search(text):
        yield "changed_number", _NUMBER.sub(r"1\g<0>", text)
        yield "hedged_answer", _NUMBER.sub(r"\g<0> or 1\g<0>", text)


def of_option(text: str, check: Choice, given: str, classes: list[str]) -> Iterator[NearMiss]:
    """`given` is what the check read in the text, and `classes` are the options that it has seen."""
    chosen = given.split(OPTIONS_JOINED_BY)
    options = check.options or [name for each in classes for name in each.split(OPTIONS_JOINED_BY)]
    other = next((name for name in options if name not in (*chosen, *NOT_OPTIONS)), None)
    wordings = [chosen[0], *(wording for name, wording in check.wordings() if name == chosen[0])]
    spelt = (r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", wording))) for wording in wordings)
    named = re.compile(rf"\b(?:{'|'.join(filter(None, spelt)) or '(?!)'})\b", re.IGNORECASE)
    if other and named.search(text):
        yield "changed_option", named.sub(lambda _: other.strip("()"), text)
        yield "hedged_answer", named.sub(lambda found: f"{found[0]} or {other}", text)
