"""Turning rows that do not validate into messages that name the place, the field and the cause."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ...schemas.errors import InputError, UnknownColumns, UnknownKey, suggest
from .files import LocalFile

if TYPE_CHECKING:
    from .rows import Rows  # it imports Arrow, which reading a suite does not need

T = TypeVar("T")

_MAX_PROBLEMS = 10


def explain(error: ErrorDetails, quote_input: bool = True) -> str:
    """One of Pydantic's errors as `field: cause`."""
    context = error.get("ctx", {})
    match error["type"]:
        case "missing":
            cause = "is missing"
        case "value_error":
            cause = str(context["error"])
        case "union_tag_invalid":
            known = [tag.strip("'") for tag in context["expected_tags"].split(", ")]
            cause = f"unknown type '{context['tag']}'; {suggest(context['tag'], known)}"
            if cause.endswith("?"):  # a type's name is often guessed, and then the nearest spelling misleads
                cause += f" The types are {', '.join(known)}"
        case "union_tag_not_found":
            cause = "needs a 'type'"
        case "model_type" | "model_attributes_type":
            cause = "should be an object with named fields"
        case "string_type" if isinstance(error["input"], bool) and quote_input:
            cause = f"should be text, so put quotes around {str(error['input']).lower()}"
        case "string_pattern_mismatch" if context["pattern"] == r"\S":
            cause = "is blank"
        case _:
            cause = error["msg"].removeprefix("Input ").removeprefix("String ")
            if quote_input:
                cause += f", not {error['input']!r:.60}"
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
    return f"{field}: {cause}" if field else cause


def unknown_key(error: ErrorDetails) -> str | None:
    """The key that an error is about, if that is its cause."""
    cause = error.get("ctx", {}).get("error")
    return str(cause.key) if isinstance(cause, UnknownKey) else None


def converted(file: LocalFile, rows: "Rows", convert: Callable[[dict[str, Any]], T]) -> Iterator[tuple[str, T]]:
    """Convert each row, then refuse the file with its first few problems, if it has any."""
    problems: list[tuple[str, str]] = []
    refusal = InputError
    for place, row in rows:
        try:
            yield place, convert(row)
        except ValidationError as error:
            problems += [(place, explain(detail)) for detail in error.errors()[:_MAX_PROBLEMS]]
            if any(unknown_key(detail) is not None for detail in error.errors()):
                refusal = UnknownColumns
        except UnicodeEncodeError:
            problems.append((place, "holds half of a \\u surrogate pair, which is not a character"))
        except (ValueError, InputError) as error:
            problems.append((place, str(error)))
            if isinstance(error, UnknownKey):
                refusal = UnknownColumns
        if len(problems) >= _MAX_PROBLEMS:
            raise refusal(f"{_each_cause_once(file, problems)}\nStopped reading here; there may be more.")
    if problems:
        raise refusal(_each_cause_once(file, problems))


def _each_cause_once(file: LocalFile, problems: list[tuple[str, str]]) -> str:
    places: dict[str, list[str]] = {}
    for place, cause in problems:
        places.setdefault(cause, []).append(place)
    return "\n".join(
        f"{file.name}, {first}: {cause}" + (f"\n  and the same at {', '.join(others)}" if others else "")
        for cause, (first, *others) in places.items()
    )
