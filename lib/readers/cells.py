"""Numbers, lists and objects that were written inside a cell."""

import ast
import re
from itertools import islice
from typing import Any

from ...schemas.errors import InputError
from .documents import parse_json
from .sheets import GROUPED, MaybeThousands

_PYTHON_TOKEN = re.compile(
    r"""(?P<skipped> ,\s*dtype=[^()]*+(?=\)) | (?:array|np\.\w+)(?=\() )
      | (?P<value> '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | [\w.+-]++ )
      | (?P<opening> [\[{(] ) | (?P<closing> [\]})] ) | (?P<space> \s++ ) | .""",
    re.VERBOSE | re.DOTALL,
)
_TABLE_RULE = re.compile(r"(?=.*\|)[ \t]*\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*\|?\s*")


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
    """JSON, or a list or dict as pandas writes it: with single quotes, and for a NumPy array with no commas."""
    try:
        return parse_json(text, field)
    except InputError as not_json:
        try:
            literal = _with_commas(field, text)
            if "'" not in text and literal == text:
                raise not_json from None
            value = ast.literal_eval(literal)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise not_json from None
        if not isinstance(value, list | dict):
            raise
        return value


def _with_commas(field: str, text: str) -> str:
    """Without them, Python would join the items of ['a' 'b'] into one."""
    pieces, after_item, spaced = [], False, False
    for token in _PYTHON_TOKEN.finditer(text):
        kind = token.lastgroup
        if token[0] == "...":
            raise InputError(f"{field}: the list was cut short with '...' when it was written; export it as JSON")
        if kind in ("space", "skipped"):
            spaced = spaced or kind == "space"
            pieces.append(token[0] if kind == "space" else "")
            continue
        if after_item and kind in ("value", "opening"):
            is_prefixed = pieces[-1] in ("u", "r") and not spaced
            if not is_prefixed and (not spaced or re.match(r"0\d", token[0])):  # as in 'it''s' and 14 000
                raise ValueError("not two items")
            pieces.append("" if is_prefixed else ",")
        pieces.append(token[0])
        after_item, spaced = kind in ("value", "closing"), False
    return "".join(pieces)


def items_in(field: str, value: Any, separator: str | None = None) -> list[Any]:
    """Another tool's list: a real one, one written in a cell, or a single item."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if re.match(r"""\s*\[\s*(?:['"{]|\]\s*\Z|\d[\d\s,]*\]\s*\Z|array\(|np\.\w+\()""", value):
        return structure_in(field, value.strip())
    if separator == "|":
        return _parted_by_bars(value)
    return value.split(separator) if separator else [value]


def split_cell(field: str, value: Any, separator: str) -> Any:
    """Text as the items that a user's separator parts."""
    if not isinstance(value, str):
        return value
    # Joined by a line break, two claims would be one that is never found.
    is_a_list = value.lstrip().startswith("[")
    items = items_in(
        field, value if is_a_list or field in ("answers", "context") else value.replace("\n", separator), separator
    )
    filled = [item.strip() if isinstance(item, str) else item for item in items if str(item).strip()]
    if items and not filled and value.strip():  # an empty list is a label too: it says that there is no answer
        raise ValueError(f"{field}: has nothing but '{separator}'")
    return filled if value.strip() else None


def _parted_by_bars(text: str) -> list[str]:
    """The bars of a Markdown table part nothing. Its rule says how many each of its lines has."""
    lines = [line.split("|") for line in text.split("\n")]
    for number, line in enumerate(text.split("\n")):
        if number and _TABLE_RULE.fullmatch(line):
            cells = line.count("|") + 1
            lines[number - 1][-cells:] = ["|".join(lines[number - 1][-cells:])]
            for row in islice(lines, number, None):
                if len(row) < cells:
                    break
                row[:cells] = ["|".join(row[:cells])]
                if len(row) > 1:
                    break
    items = lines[0]
    for first, *others in lines[1:]:
        items[-1] += f"\n{first}"
        items += others
    return items
