"""The privacy policy, and what retention and erasure report."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from .values import Name, Settings, Text


def _check_pattern(pattern: str) -> str:
    try:
        if re.fullmatch(pattern, ""):
            raise ValueError("matches empty text; it must match at least one character")
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from error
    return pattern


def _check_region(region: str) -> str:
    from phonenumbers import SUPPORTED_REGIONS

    if region.upper() not in SUPPORTED_REGIONS:
        raise ValueError(f"'{region}' is not a country code such as US or DE")
    return region.upper()


class Redaction(Settings):
    patterns: dict[Name, Annotated[Text, AfterValidator(_check_pattern)]] = Field(default_factory=dict)
    """Your own regular expressions. A match is replaced by its name, in capitals and brackets."""
    phone_regions: list[Annotated[str, AfterValidator(_check_region)]] = Field(default=["US", "GB"], min_length=1)
    """The countries whose phone numbers are found even without a country code."""


def _switched(given: Any) -> Any:
    return {} if given is True else None if given is False else given


OptionalRedaction = Annotated[
    Redaction | None, BeforeValidator(_switched, json_schema_input_type=Redaction | bool | None)
]
Days = Annotated[int, Field(ge=1, le=36_500, strict=True)]


class Policy(Settings):
    keep_text_days: Days | None = None
    """How long the text of an event with consent is kept. Without this, none is."""
    keep_events_days: Days | None = None
    """The age at which retention removes an event. Without this, none is removed."""
    keep_runs_days: Days | None = None
    """The age at which retention removes a run. Without this, none is removed."""
    redact: Redaction = Redaction()


class Removal(BaseModel):
    """What `retention` removed, or would remove."""

    format: Literal[1] = 1
    dry_run: bool
    text_days: list[str]
    """The days of the events whose text expired."""
    event_days: list[str] = []
    events: int = 0
    runs: list[str]
    comparisons: list[str]
    judge_replies: int = 0
    review_items: int = 0
    kept_runs: dict[str, str]
    """Old runs that stay, and why."""
    files: dict[str, int]
    """By the store's prefix."""


class ReachedVersion(BaseModel):
    dataset_version: str
    cases: list[str]
    runs: list[str]
    """The runs that were asked its cases."""
    removed: bool = False
    replaced_by: str | None = None
    obstacle: str | None = None


class Erasure(BaseModel):
    format: Literal[1] = 1
    dry_run: bool
    rows: dict[str, int]
    """By table."""
    datasets: list[ReachedVersion] = []
    notes: list[str] = []

    @property
    def exit_code(self) -> int:
        return 0 if self.dry_run or all(version.removed for version in self.datasets) else 3


class Draft(BaseModel):
    """A confirmed production failure that awaits its expected behaviour."""

    event: str
    case_id: str
    timestamp: datetime
    app_version: str
    prompt_version: str | None
    model: str | None
    index_version: str | None
    category: str | None
    question: str | None
    context: list[dict[str, str]]
    answer: str | None
    reason: str
    confirmed_by: str
    expires_on: str
