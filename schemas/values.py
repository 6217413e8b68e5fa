"""Value types that the suite file, the cases and the results share."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from .errors import UnknownKey, suggest

Status = Literal[
    "ok", "timeout", "rate_limited", "http_error", "connection_error", "exception",
    "empty", "truncated", "refused", "malformed", "too_large", "missing",
]  # fmt: skip
Outcome = Literal["pass", "fail", "scored", "not_applicable", "skipped", "uncertain", "error"]
Verdict = Literal["pass", "fail", "inconclusive"]
EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "inconclusive": 3}
Split = Literal["dev", "regression", "challenge", "holdout"]
Behavior = Literal["answer", "abstain", "clarify", "escalate"]


class WrittenFloat(float):
    """A number that remembers its spelling, so that `1.10` can still become the text "1.10"."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = str(spelling)
        return number


def as_text(value: Any) -> Any:
    """A number as it was written; anything else unchanged."""
    if isinstance(value, WrittenFloat):
        return value.spelling
    return str(value) if type(value) in (int, float) else value


def _check_name(name: str) -> str:
    # Names become folder names and object keys, so none may lead elsewhere.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", name):
        raise ValueError("use up to 100 letters, digits, '.', '_' and '-', starting with a letter or digit")
    return name


_PATH_STEP = re.compile(r'\.([^\s.\[\]"*]+)|\."([^"]+)"|\[(\d+)\]')


@cache
def path_steps(path: str) -> tuple[str | int, ...]:
    """The keys and indexes of a path such as `$.choices[0].text`."""
    if not re.fullmatch(rf"\$(?:{_PATH_STEP.pattern})*", path):
        raise ValueError(f"'{path}' is not a path; write one like $.answer or $.items[0].text")
    return tuple(int(index) if index else key or quoted for key, quoted, index in _PATH_STEP.findall(path))


def value_at(document: Any, steps: Iterable[str | int], default: Any = None) -> Any:
    for step in steps:
        match document, step:
            case (list(), int()) if step < len(document):
                document = document[step]
            case (dict(), str()) if step in document:
                document = document[step]
            case _:
                return default
    return document


def _check_path(path: str) -> str:
    path_steps(path)
    return path


def _check_list_path(path: str) -> str:
    path_steps(path.replace("[*]", "[0]", 1))
    return path


def _beside_suite(location: str, info: ValidationInfo) -> str:
    if "://" in location or not info.context:
        return location
    return str(info.context["folder"] / Path(location).expanduser())


Text = Annotated[str, BeforeValidator(as_text), WithJsonSchema({"type": ["string", "number"]})]
Name = Annotated[Text, AfterValidator(_check_name)]
Share = Annotated[float, Field(ge=0, le=1)]
JsonPath = Annotated[str, AfterValidator(_check_path)]
ListPath = Annotated[str, AfterValidator(_check_list_path)]
"""A path to a list, optionally going on into each item: `$.sources[*].id`."""
Function = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]
Location = Annotated[str, AfterValidator(_beside_suite)]
"""A URL, or a path relative to the suite file."""


class Result(BaseModel):
    """Something Passline reports."""

    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class Settings(BaseModel):
    """Something a user wrote. Unknown keys are refused, since a typo would otherwise switch a check off."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = cls.__pydantic_fields__
            for key in given:
                if key not in known:
                    others = [f"'{other}'" for other in given if other not in known and other != key]
                    also = f" (also unknown: {', '.join(others[:20])})" if others else ""
                    raise UnknownKey(key, f"unknown key '{key}'; {suggest(str(key), known)}{also}")
        return given


canonical_json = json.JSONEncoder(sort_keys=True, ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def digest(value: Any, length: int = 16) -> str:
    """A short hash of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()[:length]


def in_use(model: BaseModel, *always: str, exclude: set[str] | None = None) -> dict[str, Any]:
    """What to hash of a model: the fields, at any depth, that are not at their defaults.

    So a new optional field changes no hash while it is unused, and a default can never be changed.
    `always` names the fields that a released hash has even at their defaults.
    """
    used = model.model_dump(mode="json", exclude=exclude, exclude_defaults=True)
    return model.model_dump(mode="json", include=set(always)) | used if always else used


def flattened(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested objects as one, with keys such as `window.hours`."""
    flat = {}
    for key, value in settings.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def as_output(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
