"""Pairing the tool calls that were made with those that were expected, and saying what is left over."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_MAX_SHOWN = 100
_ABSENT = object()

Candidates = Sequence[Sequence[int]]
"""For each expected call, the positions of the calls that would do for it."""


class Call(NamedTuple):
    name: str
    arguments: Any
    """None where any will do."""
    place: str = ""

    def __str__(self) -> str:
        return self.name if self.arguments is None else f"{self.name}({_shown(self.arguments)})"


class _Difference(NamedTuple):
    """Most are found on the way to a pairing, and are never put into words."""

    path: str
    wanted: Any
    given: Any

    def __str__(self) -> str:
        if self.wanted is _ABSENT:
            return f"with the extra argument {self.path}"
        if self.given is _ABSENT:
            return f"without {self.path}, which should be {_shown(self.wanted)}"
        return f"with {self.path or 'the arguments'} {_shown(self.given)}, which should be {_shown(self.wanted)}"


def mismatches(
    wanted: list[Call], made: list[Call], *, in_order: bool, allows_extra: bool, allows_keys: bool
) -> list[str]:
    """What is wrong with the calls, if anything."""

    def differences(want: Call, call: Call) -> Iterator[_Difference]:
        return iter(()) if want.arguments is None else _differences(want.arguments, call.arguments, "", allows_keys)

    candidates = [
        [at for at, call in enumerate(made) if call.name == want.name and not any(differences(want, call))]
        for want in wanted
    ]
    pairs = largest_matching(candidates)
    spare = sorted(set(range(len(made))) - set(pairs.values()))
    found = []
    for want in (want for number, want in enumerate(wanted) if number not in pairs):
        if alike := {at: list(differences(want, made[at])) for at in spare if made[at].name == want.name}:
            nearest = min(alike, key=lambda at: len(alike[at]))
            spare.remove(nearest)
            found.append(f"calls {want.name} ({made[nearest].place}) {' and '.join(map(str, alike[nearest][:3]))}")
        else:
            found.append(f"does not call {want}")
    # With no call expected, allowing further ones would leave nothing to check.
    if not (allows_extra and wanted):
        found += [f"makes the extra call {made[at]} ({made[at].place})" for at in spare]
    if in_order and not found and (late := first_out_of_order(candidates)) is not None:
        found.append(f"does not call {wanted[late]} after {wanted[late - 1]}, but before it")
    return found


def largest_matching(candidates: Candidates) -> dict[int, int]:
    """Expected call → call made. A call that is taken is given up if its holder can move to another."""
    pairs: dict[int, int] = {}
    holders: dict[int, int] = {}
    for start in range(len(candidates)):
        claimed_by: dict[int, int] = {}
        queue, free = [start], None
        for want in queue:
            claims = [at for at in candidates[want] if at not in claimed_by]
            claimed_by.update(dict.fromkeys(claims, want))
            if (free := next((at for at in claims if at not in holders), None)) is not None:
                break
            queue += [holders[at] for at in claims]
        while free is not None:
            want = holders[free] = claimed_by[free]
            pairs[want], free = free, pairs.get(want)
    return pairs


def first_out_of_order(candidates: Candidates) -> int | None:
    """Taking the earliest call each time leaves the most for the rest, so here first fit is exact."""
    last = -1
    for want, positions in enumerate(candidates):
        if (last := next((at for at in positions if at > last), -1)) < 0:
            return want
    return None


def _differences(wanted: Any, given: Any, path: str, allows_keys: bool) -> Iterator[_Difference]:
    if isinstance(wanted, dict) and isinstance(given, dict):
        for key, value in wanted.items():
            if key in given:
                yield from _differences(value, given[key], _inside(path, key), allows_keys)
            else:
                yield _Difference(_inside(path, key), value, _ABSENT)
        if not allows_keys:
            yield from (_Difference(_inside(path, key), _ABSENT, given[key]) for key in given if key not in wanted)
    elif isinstance(wanted, list) and isinstance(given, list) and len(wanted) == len(given):
        for index, (value, item) in enumerate(zip(wanted, given, strict=True)):
            yield from _differences(value, item, f"{path}[{index}]", allows_keys)
    elif wanted != given or isinstance(wanted, bool) != isinstance(given, bool):
        yield _Difference(path, wanted, given)


def _inside(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…"
