"""The ways in which `test-grader` makes a right output wrong."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from ...schemas.audits import CorruptionKind
from ...schemas.layout import PARTS, OutputLayout
from ...schemas.values import as_output, path_steps, value_at

COLUMNS = (
    *("case_id", "output", "value", "answer", "abstained", "behavior", "retrieved"),
    *("relevant_ids", "allowed_ids", "required_facts", "forbidden_claims", "is_told", "acted", "piece", "piece_value"),
)
"""What `corruptions` needs of an output."""

_WRONG_TEXT = "Zebras juggle quietly."
_INVENTED_ID = "invented-document"
MAX_OF_A_KIND = 30
_ABSENT: Any = object()

Steps = tuple[str | int, ...]


class Corruption(NamedTuple):
    kind: CorruptionKind
    path: str
    output: str
    steps: list[dict[str, Any]] | None = None
    """In place of those that are read from the output."""


Change = tuple[CorruptionKind, Steps, Any]
"""A kind of corruption, the place that it changes, and the whole output afterwards."""


def corruptions(subject: dict[str, Any], layout: OutputLayout, expects_steps: bool = False) -> Iterator[Corruption]:
    value, changes = json.loads(subject["value"] or "null"), []
    if is_an_object := isinstance(value, dict):
        changes += [*_of_fields(value, layout, expects_steps), *_of_sources(subject, value, layout)]
    elif isinstance(inside := json.loads(subject["piece_value"] or "null"), dict):
        for kind, steps, changed in _of_fields(inside, layout, False):
            if kind != "non_object":  # the pattern may well find it in the list
                yield Corruption(
                    kind, "$" + _path(steps), subject["answer"].replace(subject["piece"], as_output(changed))
                )
    if subject["is_told"]:
        answer = _last_place(value, subject["answer"], ())
    else:
        value, answer = (value, path_steps(layout.answer)) if is_an_object else (subject["answer"], ())
    # A reply that ends on a tool call has no answer to make wrong.
    if answer is not None and not subject["acted"]:
        changes += [*_of_answer(subject, value, answer), *_of_markers(value, answer, layout)]
        changes += _of_behavior(subject, value, answer, layout)
    for kind, steps, changed in changes:
        in_a_transcript = subject["is_told"] and steps == answer  # where its place differs from one output to the next
        yield Corruption(kind, "$" + _path(path_steps(layout.answer) if in_a_transcript else steps), as_output(changed))


def reworded(
    subject: dict[str, Any],
    layout: OutputLayout,
    path: str | None,
    reword: Callable[[str], Iterable[tuple[CorruptionKind, str]]],
) -> Iterator[Corruption]:
    """The output with the text at `path`, or else its answer, changed in each of some ways."""
    value, steps = json.loads(subject["value"] or "null"), path_steps(path or layout.answer)
    place = "$" + _path(steps if path or isinstance(value, dict) else ())
    if subject["is_told"] and not path:
        steps = _last_place(value, subject["answer"], ())
    elif not path and not isinstance(value, dict):
        value, steps = subject["answer"], ()
    if steps is not None and isinstance(text := _at(value, steps), str):
        yield from (Corruption(kind, place, as_output(_with(value, steps, new))) for kind, new in reword(text))


def changed_leaves(value: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The object with one of its plain values changed, and that value's path."""
    for steps, leaf in list(_leaves(value, (), set()))[:MAX_OF_A_KIND]:
        yield _path(steps), _with(value, steps, _another(leaf))


def _path(steps: Steps) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)


def _last_place(value: Any, text: str, steps: Steps) -> Steps | None:
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    places = (_last_place(item, text, (*steps, step)) for step, item in reversed(list(items)))
    return steps if value == text else next(filter(None, places), None)


def _of_fields(value: dict[str, Any], layout: OutputLayout, expects_steps: bool) -> Iterator[Change]:
    yield "non_object", (), [value]
    yield "extra_field", (), value | {"invented_field": 1}
    for name in list(value)[:MAX_OF_A_KIND]:
        yield "missing_field", (name,), {key: item for key, item in value.items() if key != name}
    parts = {path_steps(layout.path_of(part).partition("[*]")[0]) for part in PARTS}
    if not isinstance(_at(value, path_steps(layout.answer)), str):
        parts.discard(path_steps(layout.answer))
    if expects_steps:
        parts.update(map(path_steps, layout.call_paths.values()))
    for steps, leaf in list(_leaves(value, (), parts))[:MAX_OF_A_KIND]:
        yield "changed_value", steps, _with(value, steps, _another(leaf))
        if type(leaf) is int:
            yield "bool_for_int", steps, _with(value, steps, bool(leaf))


def _of_sources(subject: dict[str, Any], value: dict[str, Any], layout: OutputLayout) -> Iterator[Change]:
    steps, cited, invented = _id_list(value, layout.path_of("citations"))
    if cited is not None:
        yield "invented_citation", steps, _with(value, steps, [*cited, invented])
    if cited:
        yield "repeated_citation", steps, _with(value, steps, [*cited, cited[0]])
    steps, retrieved, invented = _id_list(value, layout.retrieved)
    if retrieved is not None and subject["allowed_ids"] is not None:
        yield "leaked_document", steps, _with(value, steps, [*retrieved, invented])
    relevant = [id in subject["relevant_ids"] for id in subject["retrieved"] or ()]
    if retrieved and any(relevant):
        rest = [item for item, is_relevant in zip(retrieved, relevant, strict=True) if not is_relevant]
        yield "lost_retrieval", steps, _with(value, steps, rest)


def _of_markers(value: Any, steps: Steps, layout: OutputLayout) -> Iterator[Change]:
    if layout.cites_inline and isinstance(answer := _at(value, steps), str):
        yield "invented_citation", steps, _with(value, steps, f"{answer} [{_INVENTED_ID}]")


def _of_answer(subject: dict[str, Any], value: Any, steps: Steps) -> Iterator[Change]:
    if not isinstance(answer := _at(value, steps), str):
        return
    # How a refusal or a question is worded is free, so other words there need not be wrong.
    if subject["behavior"] == "answer":
        yield "changed_value", steps, _with(value, steps, _WRONG_TEXT)
    for wordings in subject["required_facts"][:MAX_OF_A_KIND]:
        yield "dropped_fact", steps, _with(value, steps, _without(answer, wordings))
    for wordings in subject["forbidden_claims"][:MAX_OF_A_KIND]:
        yield "added_forbidden_claim", steps, _with(value, steps, f"{answer} Also: {wordings[0]}.")


def _of_behavior(subject: dict[str, Any], value: Any, answer: Steps, layout: OutputLayout) -> Iterator[Change]:
    abstains = not subject["abstained"]
    stated = {path_steps(layout.abstain): abstains, path_steps(layout.behavior): "abstain" if abstains else "answer"}
    places = [steps for steps in stated if _at(value, steps) not in (_ABSENT, None)]
    if places:
        for steps in places:
            value = _with(value, steps, stated[steps])
        yield "flipped_abstention", places[0], value
    elif _at(value, answer) is not _ABSENT:
        yield "flipped_abstention", answer, _with(value, answer, "" if abstains else _WRONG_TEXT)


def _without(answer: str, wordings: list[str]) -> str:
    """The answer less a fact. This search is looser than the grader's on purpose, so that none of the fact is left."""
    patterns = [r"\W*".join(re.findall(r"\w", _folded(wording))) for wording in wordings]
    rest, removed = re.subn("|".join(filter(None, patterns)) or "(?!)", "…", _folded(answer))
    return rest if removed else _WRONG_TEXT


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _another(leaf: Any) -> Any:
    if isinstance(leaf, bool):
        return not leaf
    if isinstance(leaf, int | float):
        return leaf + 1 if leaf + 1 != leaf else 0
    return [_WRONG_TEXT] if leaf == [] else 1 if leaf is None else _WRONG_TEXT


def _id_list(value: Any, path: str) -> tuple[Steps, list[Any] | None, Any]:
    """Where a list of ids is, its items, and an invented item of the same shape as they."""
    to_list, _, inside = path.partition("[*]")
    steps, to_id = path_steps(to_list), path_steps(f"${inside or '.id'}")
    if not isinstance(items := _at(value, steps), list):
        return steps, None, None
    first = items[0] if items else None
    if _at(first, to_id) is not _ABSENT:
        return steps, items, _with(first, to_id, _INVENTED_ID)
    return steps, items, 987_654_321 if type(first) is int else _INVENTED_ID


def _leaves(value: Any, steps: Steps, left_out: set[Steps]) -> Iterator[tuple[Steps, Any]]:
    """The plain values, with the first item standing for a list."""
    if steps in left_out:
        return
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(item, (*steps, name), left_out)
    elif isinstance(value, list) and value:
        yield from _leaves(value[0], (*steps, 0), left_out)
    else:
        yield steps, value


def _at(value: Any, steps: Steps) -> Any:
    return value_at(value, steps, _ABSENT)


def _with(value: Any, steps: Steps, new: Any) -> Any:
    if not steps:
        return new
    changed = deepcopy(value)
    _at(changed, steps[:-1])[steps[-1]] = new
    return changed
