"""What a comparison reports about its judges."""

from typing import Literal

from .estimates import Difference, Estimate, Rate
from .values import Result

PairResult = Literal["win", "tie", "loss", "undecided", "uncompared"]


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
    synthetic_errors: int = 0
    """How many corrupted answers its admission rests on, where the real wrong ones were too few."""
    forgotten_misses: int = 0
    """How many more wrong answers it accepted in an earlier calibration, which refused it."""


class JudgeWork(Standing):
    """None of a judge's work is in a run's own statuses, latency or cost."""

    judge_version: str
    rubric_version: str
    model: str | None
    advisory: bool
    sources: str | None = None
    """The rubric's."""
    form: ReplyForm = ReplyForm()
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

    @property
    def decides(self) -> bool:
        return self.standing == "admitted" and not self.advisory


class JudgeSummary(JudgeWork):
    """A judge's work on a whole run."""

    accepted: Rate
    """Of the answers that the judge decided."""
    corrected: Estimate | None
    """That rate, corrected for an admitted judge's known errors."""
    mean_score: float | None = None
    """On the check's scale, over the answers that the judge decided."""
    disputed: int = 0
    """Answers of this run that it accepted, and that their reviewers all labelled unsupported."""
    open_state: str | None
    """A hash of what is unanswered or settled by review, which a later grading may find changed."""


class LostCase(Result):
    id: str
    reason: str
    baseline: str
    candidate: str
    """The start of each answer."""


class Preference(JudgeWork):
    """The candidate's answers against the baseline's. A pair is one of its outputs beside the baseline's."""

    wins: int
    ties: int
    losses: int
    undecided: int
    """The judge did not decide, or the baseline's call failed."""
    uncompared: int
    """The baseline has no answer, so the pair is in no other figure."""
    unlabelled: int = 0
    """Cases that lack the `rubric` or the `answers` that the rubric reads, and so have no pair."""
    identical: int
    """Ties that took no call."""
    net: Difference
    """The share of wins minus that of losses. Each case counts once, whatever its trials."""
    win_rate: Estimate
    """The same from 0 to 1, where a tie is half a win."""
    order_changed: Rate
    """Of the pairs that the judge decided in both orders, those with two different verdicts."""
    contradicted: int
    """Those of them where it chose each answer once. They are ties."""
    lost: list[LostCase]
    """The first cases with a loss, critical ones first, without held-out cases that were not revealed."""
    lost_cases: int
    lost_critical_cases: int
