"""A case in the one form that is stored and hashed, whichever file it came from."""

from hashlib import sha256
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from ...schemas.cases import Case
from ...schemas.values import canonical_json
from ..readers.limits import MAX_ROW_BYTES, over
from .cells import as_meant

_HASH_LENGTH = 32
_validate = Case.__pydantic_validator__.validate_python


def stored_case(row: dict[str, Any]) -> dict[str, Any]:
    """A row of the `cases` table."""
    case: Case = _validate(as_meant(row))
    grades = sorted((case.relevant_ids or {}).items())
    # The order of these keys is part of every hash, here and in qrels.py.
    sent = {
        "case_id": case.id,
        "question": case.question,
        "messages": _json("messages", [message.model_dump(exclude_none=True) for message in case.messages])
        if case.messages
        else None,
        "context": [vars(passage) for passage in case.context or ()],
        "vars": _json("vars", case.vars) if case.vars else None,
        "scope": None if case.scope is None else _json("scope", case.scope),
    }
    labels = {
        "input_hash": _hash(sent),
        "expected": _json("expected", case.expected) if "expected" in row else None,
        "answers": case.answers,
        "relevant_ids": [document for document, grade in grades if grade > 0],
        "judgments": [{"id": document, "grade": grade} for document, grade in grades],
        "required_facts": case.required_facts or [],
        "forbidden_claims": case.forbidden_claims or [],
        "behavior": case.behavior,
        "allowed_ids": None if case.allowed_ids is None else sorted(set(case.allowed_ids)),
        "policy_version": case.policy_version,
        "category": case.category,
        "language": case.language,
        "tags": sorted(set(case.tags or ())),
        "case_group": case.group,
        "split": case.split,
        "critical": case.critical,
        "labelled_by": case.labelled_by,
        "reviewed_by": case.reviewed_by or [],
    }
    # Unset labels stay out of the hash, so that a new kind of label leaves every version as it is.
    content_hash = _hash({name: value for name, value in labels.items() if value is not None})
    return {**sent, **labels, "content_hash": content_hash}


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
