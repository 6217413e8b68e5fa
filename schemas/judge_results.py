"""What a comparison reports about its judges."""

from typing import Literal

from .estimates import Estimate, Rate
from .values import Result


class ReplyForm(Result):
    """How a judge's replies are read."""

    quotes: bool = True
    """Whether accepting an answer takes quotations from it and from a source."""
    scale: tuple[int, int] | None = None
    min: float | None = None
    pairwise: bool = False


class Standing(Result):
    standing: Literal["admitted", "refused", "uncalibrated"]
    reason: str
    calibration_id: str | None = None
    labelled_by: list[str] = []
    model_labelled: bool = False


class JudgeSummary(Standing):
    """A judge's work on a whole run. None of it is in the run's own statuses, latency or cost."""

    judge_version: str
    rubric_version: str
    model: str | None
    advisory: bool
    form: ReplyForm = ReplyForm()
    mean_score: float | None = None
    """On the check's scale, over the answers that the judge decided."""
    accepted: Rate
    """Of the answers that the judge decided."""
    corrected: Estimate | None
    """That rate, corrected for an admitted judge's known errors."""
    uncertain: int
    unreadable: int
    failed_calls: int
    """Answers that have no reply yet. Grading again asks about them again."""
    settled: int
    """Undecided answers that reviewers have settled."""
    reviews: list[str]
    """The imports of labels that settled them."""
    reviewed_by: list[str]
    calls: int
    """Made for this run. Other verdicts were reused."""
    cost: float | None
    open_state: str | None
    """A hash of what is unanswered or settled by review, which a later grading may find changed."""

    @property
    def decides(self) -> bool:
        return self.standing == "admitted" and not self.advisory
