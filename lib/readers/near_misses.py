"""Whether a column that is no field was meant as one. Set aside in silence, it would switch a check off."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from .sheets import field_name


def meant_field(column: str, deciding: Collection[str], others: Collection[str] = ()) -> str | None:
    """More counts as close to a field that is `deciding` a verdict: `forbidden`, `gold_answer`, `is_critical`."""
    words = _words(column)
    likeness = {field: _likeness(words, _words(field)) for field in (*deciding, *others)}
    for field in sorted(likeness, key=lambda field: -likeness[field]):
        if likeness[field] >= (0.8 if field in deciding else 0.85):
            return field
    return next((field for field in deciding if words and _is_worded_like(words, _words(field))), None)


def is_respelt(name: str, other: str) -> bool:
    """The same but for case, number or the order of letters."""
    return _likeness(_words(name), _words(other)) == 1


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", field_name(name))


def _singular(words: list[str]) -> list[str]:
    return [re.sub(r"ies$", "y", word).removesuffix("s") for word in words]


def _likeness(words: list[str], field: list[str]) -> float:
    given, known = "".join(words), "".join(field)
    if _singular(words) == _singular(field) or (given[:1] == known[:1] and sorted(given) == sorted(known)):
        return 1
    return SequenceMatcher(None, given, known).ratio()


def _is_worded_like(words: list[str], field: list[str]) -> bool:
    return (
        words[: len(field)] == field
        or _singular(words[-len(field) :]) == _singular(field)
        or (len(field) > 1 and (words[0] == field[0] or words == field[1:]))
    )
