"""Numbers, lists and objects that were written inside a cell."""

import ast
import re
from typing import Any

from ...schemas.errors import InputError
from .documents import parse_json
from .sheets import GROUPED, MaybeThousands

# Python would join the items of NumPy's ['a' 'b'] into one.
_PYTHON_TEXT = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_TEXT_AND_NEXT = re.compile(rf"""{_PYTHON_TEXT}(\s*['"])?""")


def number_in(value: Any, whole: bool = False) -> Any:
    """A value made ready for Pydantic to read as a number: `80,25` is one, and `1,200` could be two."""
    if isinstance(value, bool):
        raise ValueError("should be a number")
    if not isinstance(value, str):
        return value
    if GROUPED.fullmatch(value) and (whole or "," in value or isinstance(value, MaybeThousands)):
        raise ValueError(
            f"'{value}' may have decimals or thousands; write thousands with no mark, or add a decimal place"
        )
    return value.replace(",", ".") if re.fullmatch(r"\s*\d+,\d+\s*", value) else value


def whole_number_in(value: Any) -> Any:
    return number_in(value, whole=True)


def structure_in(field: str, text: str) -> Any:
    """JSON, or a list or dict as pandas writes it, with single quotes."""
    try:
        return parse_json(text, field)
    except InputError as not_json:
        if "'" not in text or any(match[1] for match in _TEXT_AND_NEXT.finditer(text)):
            raise
        try:
            value = ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise not_json from None
        if not isinstance(value, list | dict):
            raise
        return value


def items_in(field: str, value: Any, separator: str | None = None) -> list[Any]:
    """Another tool's list: a real one, one written in a cell, or a single item."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if re.match(r"""\s*\[\s*(?:['"{]|\]\s*\Z|\d[\d\s,]*\]\s*\Z)""", value):
        return structure_in(field, value.strip())
    return value.split(separator) if separator else [value]
