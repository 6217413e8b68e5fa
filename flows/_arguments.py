"""What a flow is given, checked before it does anything."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Annotated, Any, ParamSpec, Self, TypeVar, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from ..lib.readers.problems import explain
from ..schemas.errors import InputError, suggest
from ..schemas.plans import DEFAULT_SPLITS, Selection
from ..schemas.systems import Versions
from ..schemas.values import Settings, Split

P = ParamSpec("P")
R = TypeVar("R")

Word = Annotated[str, Field(min_length=1)]
# An empty list is a selection that matched nothing, and must not become a run of every case.
Words = Annotated[list[Word], Field(min_length=1)]

_LENIENT = ConfigDict(coerce_numbers_to_str=True)


class RunOptions(Settings):
    """Which cases are asked, and how."""

    splits: list[Split] | None = None
    limit: Annotated[int, Field(ge=1)] | None = None
    cases: Words | None = None
    categories: Words | None = None
    tags: Words | None = None
    failed: Word | None = None
    trials: Annotated[int, Field(ge=1, le=1000)] | None = None
    versions: Versions | None = None
    reuse: bool = False

    @model_validator(mode="after")
    def _picks_no_held_out_case(self) -> Self:
        if "holdout" in (self.splits or []) and (self.cases or self.categories or self.tags or self.failed):
            raise ValueError(
                "--case, --category, --tag and --failed take no held-out case, since the totals of a few would give "
                "their results away; leave out --split holdout, or move the cases to dev"
            )
        return self

    @property
    def selection(self) -> Selection:
        picks = self.model_dump(include={"cases", "categories", "tags"}, exclude_none=True)
        return Selection(splits=self.splits or DEFAULT_SPLITS, limit=self.limit, failed_in=self.failed, **picks)


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """The function, with its arguments held to its annotations. Prefect does that for a flow run, but not for `.fn`."""

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> R:
        name, known, hints = function.__name__, signature(function), get_type_hints(function)
        for keyword in kwargs:
            if keyword not in known.parameters:
                raise InputError(f"{name} has no argument '{keyword}'; {suggest(keyword, known.parameters)}")
        try:
            bound = known.bind(*args, **kwargs)
        except TypeError as error:
            raise InputError(f"{name}: {error}") from None
        for argument, value in bound.arguments.items():
            try:
                bound.arguments[argument] = TypeAdapter(hints[argument], config=_LENIENT).validate_python(
                    _as_text(value)
                )
            except ValidationError as error:
                raise InputError(f"{name}: {_explained(argument, error)}") from None
        return function(*bound.args, **bound.kwargs)

    return run


def _as_text(value: Any) -> Any:
    """A path of any class serves wherever its text does."""
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _explained(argument: str, error: ValidationError) -> str:
    # Of a union, Pydantic lists each member's refusal under that member's name. The first says enough.
    first = error.errors()[0]
    is_of_a_union = error.title.removeprefix("nullable[").startswith("union[")
    return explain({**first, "loc": (argument, *first["loc"][is_of_a_union:])})
