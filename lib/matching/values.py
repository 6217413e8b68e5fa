"""Holding a JSON value against the expected one, field by field."""

import json
import unicodedata
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from math import inf, ulp
from typing import Any

from .calls import largest_matching

ABSENT: Any = object()
MAX_PAIRED = 1000
"""With a tolerance, each item of an unordered list is tried against every other."""

_MAX_SHOWN = 100

Fault = tuple[str, Any, Any]
"""A field's path, what it should be, and what it is."""


class TooLong(ValueError):
    pass


@dataclass(frozen=True)
class Leniency:
    ignore_case: bool = False
    tolerance: float = 0
    unordered: bool = False

    def compare(self, wanted: Any, given: Any, path: str, faults: list[Fault]) -> int:
        """How many fields either has. Objects are opened, and a list is one field."""
        if type(wanted) is dict and type(given) is dict and (wanted or given):
            fields = 0
            for key, value in wanted.items():
                found = given.get(key, ABSENT)
                if type(value) is type(found) and type(value) in (str, int, float) and value == found:
                    fields += 1
                else:
                    fields += self.compare(value, found, f"{path}.{key}", faults)
            for key in () if given.keys() <= wanted.keys() else (key for key in given if key not in wanted):
                fields += self.compare(ABSENT, given[key], f"{path}.{key}", faults)
            return fields
        if type(wanted) is dict and wanted:
            return self.compare(wanted, {}, path, faults)
        if type(given) is dict and given and wanted is ABSENT:
            return self.compare({}, given, path, faults)
        if not self.same(wanted, given):
            faults.append((path, wanted, given))
        return 1

    def same(self, wanted: Any, given: Any) -> bool:
        kinds = {type(wanted), type(given)}
        if kinds <= {int, float}:
            return wanted == given or (self.tolerance > 0 and self._is_near(wanted, given))
        if kinds == {dict}:
            return wanted.keys() == given.keys() and all(self.same(wanted[key], given[key]) for key in wanted)
        if kinds == {list}:
            in_order = len(wanted) == len(given) and all(map(self.same, wanted, given))
            return in_order or (self.unordered and len(wanted) == len(given) and self._can_pair(wanted, given))
        return len(kinds) == 1 and self._key(wanted) == self._key(given)

    def _is_near(self, wanted: float, given: float) -> bool:
        try:
            # A double's own rounding makes 1.1 - 1 more than 0.1.
            slack = 0 if type(wanted) is type(given) is int else 2 * ulp(abs(wanted) + self.tolerance)
            return abs(given - wanted) <= self.tolerance + slack < inf
        except OverflowError:
            return False

    def _can_pair(self, wanted: list[Any], given: list[Any]) -> bool:
        if Counter(map(self._key, wanted)) == Counter(map(self._key, given)):
            return True
        if not self.tolerance:
            return False
        if len(wanted) > MAX_PAIRED:
            raise TooLong(f"with a tolerance, an unordered list can have at most {MAX_PAIRED:,} items")
        candidates = [[at for at, item in enumerate(given) if self.same(value, item)] for value in wanted]
        return len(largest_matching(candidates)) == len(wanted)

    def _key(self, value: Any) -> Hashable:
        """Equal for values that are the same without a tolerance."""
        if type(value) is str:
            return unicodedata.normalize("NFC", value.casefold()) if self.ignore_case else value
        if type(value) is dict:
            return "object", frozenset((key, self._key(item)) for key, item in value.items())
        if type(value) is list:
            keys = map(self._key, value)
            return "list", frozenset(Counter(keys).items()) if self.unordered else tuple(keys)
        return ("flag", value) if type(value) is bool else value


def worded(fault: Fault) -> str:
    path, wanted, given = fault
    if wanted is ABSENT:
        return f"{path} is invented"
    if given is ABSENT:
        return f"{path} is missing"
    return f"{path} should be {_shown(wanted)} but is {_shown(given)}"


def _shown(value: Any) -> str:
    text = _as_json(value)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…"


_as_json = json.JSONEncoder(ensure_ascii=False).encode
