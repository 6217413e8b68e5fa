"""A case in the one form that is stored and hashed, whichever file it came from."""

from hashlib import sha256
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from ...schemas.cases import LABELS, Case, Turn
from ...schemas.tables.datasets import LABEL_COLUMNS
from ...schemas.values import canonical_json, in_use
from ..readers.limits import MAX_ROW_BYTES, over
from .cells import as_meant

_HASH_LENGTH = 32
_FOR_THE_LAST_REPLY = {"expected", "answers", "relevant_ids", "required_facts", "behavior"}
_validate = Case.__pydantic_validator__.validate_python

UNSET_LABELS: dict[str, Any] = {column.name: None if column.nullable else [] for column in LABEL_COLUMNS} | {
    label.column or name: default
    for name, label in LABELS.items()
    if (default := Case.model_fields[name].default) is not None
}
"""The label columns of a case that gives none."""


def stored_case(row: dict[str, Any]) -> dict[str, Any]:
    """A row of the `cases` table."""
    meant = as_meant(row)
    case: Case = _validate(meant)
    # These keys, in this order, are in every input hash, here and in qrels.py. A further one may join only while set.
    sent = {
        "case_id": case.id,
        "question": case.question,
        "messages": _json("messages", [in_use(message) for message in case.messages]) if case.messages else None,
        "context": [vars(passage) for passage in case.context or ()],
        "vars": _json("vars", case.vars) if case.vars else None,
        "scope": None if case.scope is None else _json("scope", case.scope),
    }
    if case.turns:
        sent["turns"] = [turn.say for turn in case.turns]
    if case.tool_results:
        sent["tool_results"] = _json("tool_results", case.tool_results)
    labels = {"input_hash": _hash(sent), **UNSET_LABELS}
    for name in meant.keys() & LABELS.keys():
        labels.update(_stored_label(name, getattr(case, name)))
    if case.turns:
        *earlier, last = case.turns
        # These mean the same on the case as on its last turn, and on the case every check and figure sees them.
        lifted = (last.model_fields_set & _FOR_THE_LAST_REPLY) - meant.keys()
        labels.update(_labels_of(last, lifted))
        of_turns = [_labels_of(turn, turn.model_fields_set) for turn in earlier]
        of_turns.append(_labels_of(last, last.model_fields_set - lifted))
        labels["turn_labels"] = _json("turns", of_turns) if any(of_turns) else None
    return {**sent, **labels, "content_hash": _content_hash(labels)}


def relabelled(stored: dict[str, Any], written: dict[str, Any]) -> dict[str, Any]:
    """A row of the `cases` table with some labels as a file would give them. None takes one away."""
    meant = as_meant({name: value for name, value in written.items() if value is not None})
    case: Case = _validate({"id": stored["case_id"], "question": "", **meant})
    labels = {name: stored[name] for name in ("input_hash", *UNSET_LABELS)}
    for name in written:
        unset = {column: UNSET_LABELS[column] for column in [name, *["judgments"] * (LABELS[name].shape == "grades")]}
        labels.update(_stored_label(name, getattr(case, name)) if name in meant else unset)
    return stored | labels | {"content_hash": _content_hash(labels)}


def _content_hash(labels: dict[str, Any]) -> str:
    # Unset labels stay out of the hash, so that a new kind of label leaves every version as it is.
    return _hash({name: value for name, value in labels.items() if value is not None})


def _labels_of(turn: Turn, names: set[str]) -> dict[str, Any]:
    """As the columns of a case would have them."""
    given = (_stored_label(name, getattr(turn, name)) for name in names & LABELS.keys())
    return {column: value for stored in given for column, value in stored.items()}


def _stored_label(name: str, value: Any) -> dict[str, Any]:
    label = LABELS[name]
    if label.shape == "grades":
        grades = sorted(value.items())
        return {
            name: [document for document, grade in grades if grade > 0],
            "judgments": [{"id": document, "grade": grade} for document, grade in grades],
        }
    if label.shape == "calls":
        value = [{key: part for key, part in vars(call).items() if part is not None} for call in value]
    if label.shape in ("json", "calls"):
        value = _json(name, value)
    return {label.column or name: sorted(set(value)) if label.unordered else value}


def _hash(fields: dict[str, Any]) -> str:
    try:
        content = to_json(fields)
    except PydanticSerializationError as error:
        raise ValueError("holds half of a \\u surrogate pair, which is not a character") from error
    if len(content) > MAX_ROW_BYTES:
        raise ValueError(f"the case is {over(MAX_ROW_BYTES)}")
    return sha256(content).hexdigest()[:_HASH_LENGTH]


def _json(field: str, value: Any) -> str:
    try:
        return canonical_json(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{field}: holds a value that JSON cannot ({error})") from error
