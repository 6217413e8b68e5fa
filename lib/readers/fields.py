"""The fields of a case from mapped columns, which hold prose or parts, and not items a line."""

from typing import Any

from ...schemas.sources import Mapped
from .cells import items_in


def assembled(row: dict[str, Any], source: Mapped) -> dict[str, Any]:
    if "context.text" in source.columns:
        _pair_passages(row)
    for field in source.columns:
        whole, _, key = field.partition(".")
        if key and field in row:
            if not isinstance(found := row.get(whole) or {}, dict):
                raise ValueError(f"{whole}: is text here, so '{field}' cannot be added to it")
            row[whole] = found | {key: row.pop(field)}
        elif field in ("answers", "context") and row.get(field) is not None:
            row[field] = items_in(field, row[field])
    if "context" in source.columns and any(isinstance(passage, list) for passage in row.get("context") or ()):
        column = source.columns["context"]
        raise ValueError(
            "context: a passage is a list; map its parts, as in "
            f'columns: {{context.id: "{column}[*][0]", context.text: "{column}[*][1]"}}'
        )
    return row


def _pair_passages(row: dict[str, Any]) -> None:
    given = (row.pop(field, None) for field in ("context.id", "context.text"))
    ids, texts = ([] if value is None else items_in("context", value) for value in given)
    if len(ids) != len(texts):
        raise ValueError(f"context: has {len(ids)} ids and {len(texts)} texts")
    if texts:
        row["context"] = [{"id": id, "text": _joined(text)} for id, text in zip(ids, texts, strict=True)]


def _joined(text: Any) -> Any:
    """A passage may be a list of its sentences."""
    if isinstance(text, list) and all(isinstance(sentence, str) for sentence in text):
        return " ".join(filter(None, map(str.strip, text)))
    return text
