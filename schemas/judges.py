"""Rubrics, and what is reported about a judge."""

import re
from datetime import datetime
from typing import Literal

from .cases import Filled
from .results import Rate
from .values import Result, Settings

Label = Literal["supported", "unsupported"]
JudgeVerdict = Literal["supported", "unsupported", "uncertain", "unreadable", "failed"]
"""The last two are a reply that cannot be used, and a call that brought none."""

_NAMES_A_MODEL = re.compile(
    r"(?<![a-z])(?:model|llm|ai|(?:chat)?gpt|claude|gemini|gemma|llama|mistral|qwen|deepseek)(?![a-z])", re.IGNORECASE
)


def is_a_model(labeller: str) -> bool:
    return bool(_NAMES_A_MODEL.search(labeller))


class Rubric(Settings):
    sources: Literal["context", "cited", "references", "question", "transcript", "none", "case"] = "context"
    """What the answer is held against, and so what the judge must quote. The last two take no quotation."""
    instructions: Filled


class ErrorRates(Result):
    false_accepts: Rate
    """Of the unsupported answers that the judge decided, those that it accepted."""
    false_rejects: Rate
    """Of the supported answers that it decided, those that it rejected."""


class LengthBand(ErrorRates):
    shortest: int
    longest: int


class Disagreement(Result):
    id: str
    label: Label
    verdict: JudgeVerdict
    reason: str | None


class Contrast(Result):
    """Two judges on the same labels."""

    only_first_right: int
    only_second_right: int
    p_value: float
    """McNemar's exact test."""


class Calibration(ErrorRates):
    format: Literal[1] = 1
    calibration_id: str
    created_at: datetime
    check: str
    judge_version: str
    model: str | None
    min: float | None = None
    """The check's, on its scale. The calibration holds for no other."""
    admitted: bool
    reason: str
    examples: int
    labelled_by: dict[str, int]
    model_labelled: bool
    confusion: dict[Label, dict[JudgeVerdict, int]]
    not_rejected: Rate
    """False accepts with every undecided example counted as one. Admission goes by this."""
    not_accepted: Rate
    """False rejects, likewise."""
    kappa: float | None
    uncertain: Rate
    unreadable: Rate
    failed_calls: Rate
    by_length: list[LengthBand]
    probes: dict[str, Rate]
    """Of the wrong answers that the judge had rejected, those that it accepted once they were dressed up."""
    cost: float | None
    """Of the verdicts on the examples, whenever they were paid for."""
    disagreements: list[Disagreement]
    notes: list[str]
    against: "Calibration | None" = None
    contrast: Contrast | None = None


class ReviewExport(Result):
    review_id: str
    items: dict[str, int]
    """How many were picked for each reason."""
    held_out: int
    """Judged answers that were left out because they are held out."""


class ReviewedItem(Result):
    item: str
    case_id: str
    check: str
    verdict: JudgeVerdict
    labels: dict[str, Label]
    """By reviewer."""


class ReviewImport(Result):
    import_id: str
    labels: int
    blank: int
    reviewers: list[str]
    model_labelled: bool
    settled: int
    """Items that the judge left undecided and whose reviewers agree."""
    for_calibration: int
    """Items of the random sample whose reviewers agree."""
    against_judge: list[ReviewedItem]
    between_reviewers: list[ReviewedItem]
