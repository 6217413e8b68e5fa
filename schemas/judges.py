"""Rubrics, and what is reported about a judge."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BeforeValidator

from .cases import Filled
from .results import Rate
from .values import Result, Settings

Label = Literal["supported", "unsupported"]
JudgeVerdict = Literal["supported", "unsupported", "uncertain", "unreadable", "failed"]
"""The last two are a reply that cannot be used, and a call that brought none."""
PairLabel = Literal["a", "b", "tie"]
"""Which of two answers is better."""
AnyLabel = Literal[Label, PairLabel]
AnyVerdict = Literal[JudgeVerdict, PairLabel, "unasked"]
AS_TYPED = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)
"""For a label that a person wrote."""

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
    label: AnyLabel
    verdict: AnyVerdict
    reason: str | None


class Synthetic(Result):
    """Corrupted answers. They are easier to reject than real wrong ones, and are in no other figure."""

    not_rejected: Rate
    """Of those that were labelled wrong."""
    by_kind: dict[str, Rate]
    harmless: int
    """Those that were labelled right after all, and are left out."""


class PairFigures(Result):
    """The first three are of the pairs that have a better answer."""

    right_in_order: Rate
    right_swapped: Rate
    right_in_both: Rate
    orders_agree: Rate
    labelled_ties: int
    """They are in no error rate."""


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
    needed: dict[Label, int] = {}
    """How many more real examples of each label would admit it, if it got them all right."""
    examples: int
    labelled_by: dict[str, int]
    model_labelled: bool
    confusion: dict[Label, dict[JudgeVerdict, int]]
    not_rejected: Rate
    """False accepts with every undecided example counted as one. Admission goes by this."""
    not_accepted: Rate
    """False rejects, likewise."""
    synthetic: Synthetic | None = None
    pairs: PairFigures | None = None
    """For a preference. Each pair is in `confusion` twice: with its better answer as the candidate's, and its worse."""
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
    verdict: AnyVerdict
    labels: dict[str, AnyLabel]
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
