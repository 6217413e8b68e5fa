"""What `rank` returns."""

from datetime import datetime
from typing import Any, Literal

from .results import CheckSummary, Estimate, JudgeCalls, Latency, PlannedCalls, Rate
from .values import Result


class RankedSystem(Result):
    name: str
    """The system, with the values that were varied."""
    system: str
    run_id: str
    grader_version: str
    versions: dict[str, str]
    params: dict[str, Any]
    """Those that were varied."""
    passed: int
    total: int
    undecided: int
    unchecked: int
    """Cases that pass only because no check decides them."""
    critical_failures: int
    """Cases that are critical and do not pass, or that do not pass a critical check."""
    pass_rate: Rate
    checks: dict[str, CheckSummary]
    error_rate: Rate
    cost: float | None
    """Of all its answers, the reused ones included. Null if that of any is unknown."""
    spent: float | None
    """The same without the reused answers."""
    reused: int
    latency_ms: Latency
    """Over the calls that this run made."""
    difference: Estimate | None = None
    """Its pass rate less the best's, paired by case, with an interval at the ranking's `confidence`. Null for the best."""
    lower_scores: list[str] = []
    """The ranking's `scores` on which it is below the best beyond chance."""
    tied_with_best: bool = True
    """Whether that interval includes 0, and no score is lower."""
    beaten_by: list[str] = []
    """The runs that are no worse in passes, scores, critical failures and cost, and better in passes, scores or cost."""


class Ranking(Result):
    format: Literal[1] = 1
    ranking_id: str
    suite: str
    created_at: datetime
    dataset_version: str
    partial: bool
    trials: int
    scores: list[str]
    """The checks that give a score and no verdict, and so are in no pass rate."""
    confidence: float
    """Of each difference from the best: 95%, corrected for the number of them."""
    systems: list[RankedSystem]
    """Best first: by cases passed, then critical failures, then the mean of the scores, then cost."""
    cheapest: str | None
    """The run that costs least of those that are tied with the best, pass or score on a check, and have no critical failure."""
    revealed: bool
    warnings: list[str]
    notes: list[str]
    report: str | None = None
    """Where the page is."""


class DryRanking(Result):
    format: Literal[1] = 1
    suite: str
    dataset_version: str
    systems: list[PlannedCalls]
    calls: int
    estimated_cost: float | None
    """Null if a system that would be called has no price."""
    judges: list[JudgeCalls] = []
    """Apart from `calls` and `estimated_cost`."""
