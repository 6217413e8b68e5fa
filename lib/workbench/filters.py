"""What the address of a list of cases may ask for."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ...schemas.results import ChangeKind
from ...schemas.values import Behavior, Status

MAX_WORDS = 12
_Words = Annotated[str | None, Field(max_length=2000)]


class Filters(BaseModel):
    """All that are set must hold. `side` says whose `outcome`, `check`, `status`, `retried` and `reused` are meant."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    q: _Words = None
    change: Literal[ChangeKind, "failure", "passing"] | None = None
    check: _Words = None
    result: Literal["fail", "pass", "skipped", "undecided", "scored", "any", "win", "tie", "loss"] | None = None
    """Of the `check`, where it is `fail` unless given, or of the `preference`."""
    expected: _Words = None
    actual: _Words = None
    category: _Words = None
    stage: _Words = None
    outcome: Literal["pass", "fail", "undecided"] | None = None
    side: Literal["baseline", "candidate"] = "candidate"
    behavior: Behavior | None = None
    status: Status | None = None
    retried: Literal[Status, "any"] | None = None
    preference: _Words = None
    critical: bool = False
    flaky: bool = False
    reused: bool = False
    review: Literal["none", "done", "disputed", "objected"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_empty_controls(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}

    @model_validator(mode="after")
    def _has_few_words(self) -> "Filters":
        if len(self.words) > MAX_WORDS:
            raise ValueError(f"a search takes up to {MAX_WORDS} words")
        return self

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\S+)', self.q or "")))

    @property
    def given(self) -> dict[str, Any]:
        """As an address writes them."""
        return {name: 1 if value is True else value for name, value in self.model_dump(exclude_defaults=True).items()}

    @property
    def reads_text(self) -> bool:
        """Whether even a count of the hidden cases that match would tell what they say."""
        return bool(self.words or self.expected or self.actual)
