"""The values of an event's fields. No error quotes a value, since any of them can be personal."""

import math
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, get_args
from zoneinfo import ZoneInfo

from ...schemas.errors import InputError
from ...schemas.values import Status, as_text
from ..readers.cells import items_in, number_in
from ..readers.documents import as_written
from ..readers.workbooks import Formatted

MAX_LABEL = 200
_STATUSES = frozenset(get_args(Status))
_FLAGS = {"true": True, "yes": True, "t": True, "y": True, "1": True, "1.0": True}
_FLAGS |= {"false": False, "no": False, "f": False, "n": False, "0": False, "0.0": False}
_ABSENT = frozenset(["", "null", "none", "nan", "n/a", "na", "\\n"])
_ISO = "write it as 2026-12-01T09:30:00Z"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Unfit(ValueError):
    """The cause, which follows the field's name."""


def label(value: Any) -> str | None:
    if isinstance(value, Formatted):
        raise Unfit("is a date or a formatted number, which may not be what was typed; format its cell as Text")
    text = value if isinstance(value, str) else as_text(value)
    if not isinstance(text, str):
        raise Unfit("should be text")
    if len(text) > MAX_LABEL:
        raise Unfit(f"is longer than {MAX_LABEL} characters")
    text.encode()  # raises for half of a surrogate pair
    return text.strip() or None


def status(value: Any) -> str | None:
    text = label(value)
    if text is None or (text := re.sub(r"[ -]", "_", text.lower())) in _STATUSES:
        return text
    raise Unfit(f"should be one of {', '.join(get_args(Status))}")


def flag(value: Any) -> bool | None:
    if isinstance(value, bool):
        return value
    if (text := str(value).strip().lower()) in _FLAGS or text in _ABSENT:
        return _FLAGS.get(text)
    raise Unfit("should be true or false")


def number(value: Any, whole: bool = False) -> float | None:
    if isinstance(value, str):
        if value.strip().lower() in _ABSENT:
            return None
        try:
            value = number_in(value, whole)
        except ValueError:
            raise Unfit(
                "may have decimals or thousands; write thousands with no mark, or add a decimal place"
            ) from None
    try:
        found = float(value)
    except (ValueError, TypeError, OverflowError):
        raise Unfit("should be a number") from None
    if math.isnan(found):
        return None
    if isinstance(value, bool) or not 0 <= found < 1e12:
        raise Unfit("should be a number from 0 to a trillion")
    return found


def whole_number(value: Any) -> int | None:
    if (found := number(value, whole=True)) is None:
        return None
    if not found.is_integer():
        raise Unfit("should be a whole number")
    return int(found)


def timestamp(value: Any, zone: ZoneInfo | None) -> datetime:
    time = value if isinstance(value, datetime) else _parsed(str(value).strip())
    if time.tzinfo is None:
        if zone is None:
            raise Unfit("is ambiguous, as it has no time zone; end it in Z or an offset, or pass --timezone")
        time = time.replace(tzinfo=zone)
        if time.utcoffset() != time.replace(fold=1).utcoffset():
            raise Unfit("is ambiguous, as the clocks changed in that hour; write it with its offset")
    if not 2000 < time.year < 2200:
        raise Unfit("is not between the years 2000 and 2200")
    return time.astimezone(UTC)


def _parsed(text: str) -> datetime:
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _since_epoch(Decimal(text))
    if re.match(r"\d\d?[./-]\d\d?[./-]\d\d", text):
        raise Unfit(f"is ambiguous, as the day or the month may come first; {_ISO}")
    if len(text) <= len("2026-12-01"):
        raise Unfit(f"should be a date with a time of day; {_ISO}")
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    try:
        return datetime.fromisoformat(re.sub(r" ?(UTC|GMT|Z)\Z", "Z", text.upper()).replace("/", "-"))
    except ValueError:
        if re.search(r"\d [A-Z]{3,4}\Z", text):
            raise Unfit(f"is ambiguous, as one abbreviation can name several time zones; {_ISO}") from None
        raise Unfit(f"is not a date and time in ISO 8601; {_ISO}") from None


def _since_epoch(amount: Decimal) -> datetime:
    """Seconds, milliseconds, microseconds or nanoseconds: at most one of them gives a time between 2001 and next year."""
    latest = (datetime.now(UTC) + timedelta(days=366)).timestamp()
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**9 <= amount / per_second <= latest:
            return _EPOCH + timedelta(microseconds=int(amount * 10**6 / per_second))
    raise Unfit(f"is a number, but not a Unix time between 2001 and next year; {_ISO}")


def text(value: Any) -> str:
    return (value if isinstance(value, str) else as_written(value)).encode(errors="replace").decode()


def passages(value: Any) -> list[dict[str, str]]:
    """A list of `{id, text}` or of texts, or one text. A passage without an id is numbered."""
    try:
        items = items_in("context", value)
    except InputError:
        items = [value]
    named = [item if isinstance(item, dict) and "text" in item else {"text": item} for item in items]
    return [
        {"id": text(place if item.get("id") is None else item["id"]), "text": text(item["text"] or "")}
        for place, item in enumerate(named, 1)
    ]
