"""The settings of the checks that ask a model."""

from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from .base_check import BaseCheck
from .values import Location, Settings

BuiltInRubric = Literal[
    "factual_support", "cited_support", "answers_question", "reference_agreement", "transcript_support"
]


class Requirements(Settings):
    """Limits on the upper ends of the 95% intervals of a judge's error rates."""

    max_false_accept: float = Field(default=0.2, gt=0, le=1)
    max_false_reject: float = Field(default=0.2, gt=0, le=1)


class JudgeCheck(BaseCheck):
    reads = ("answer",)
    preparation = "judging"
    type: Literal["judge"]
    rubric: BuiltInRubric | Location = Field(default="factual_support", union_mode="left_to_right")
    judge: dict[str, Any] = Field(exclude=True, repr=False)
    """A system of any type. It stays as written, and out of every dump, since it may hold a secret."""
    require: Requirements = Requirements()
    advisory: bool = False
    """Show the verdicts, and let them decide nothing."""
    _folder: Any = PrivateAttr(default=None)

    @model_validator(mode="after")
    def _knows_its_place(self, info: ValidationInfo) -> Self:
        if self.advisory and self.critical:
            raise ValueError("an advisory check decides nothing, so it cannot be critical")
        if "type" not in self.judge:
            raise ValueError("'judge' is a system, and needs a 'type'")
        if info.context:
            self._folder = info.context["folder"]
        return self

    def why_it_cannot_fail(self) -> str | None:
        return "it is advisory" if self.advisory else None

    @property
    def folder(self) -> Any:
        """What the judge's paths are relative to."""
        return self._folder
