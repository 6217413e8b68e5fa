"""What a release has lost that no single regression shows: broad drops, parts of the suite, and ground over time."""

from typing import Literal

from .values import Result, Verdict


class Drop(Result):
    """A fall beyond chance in the run's first asks, which excusing cases would have hidden."""

    check: str | None
    """Null for passes, and `call` for failed calls."""
    against: Literal["baseline", "history", "slide"]
    worse: int
    better: int | None
    certain: bool = True
    """False where it shows only if the undecided results are failures."""


class Lost(Result):
    count: int = 0
    critical: int = 0
    names: list[str] = []
    """The critical ones first. Like a list of cases, it stops at 1,000 and leaves out held-out ones."""


class Acceptance(Result):
    reason: str
    by: str


class SuiteChanges(Result):
    """What the suite has lost since the baseline ran."""

    cases_removed: Lost = Lost()
    cases_moved: Lost = Lost()
    cases_reworded: Lost = Lost()
    cases_relabelled: Lost = Lost()
    checks_removed: Lost = Lost()
    checks_changed: Lost = Lost()
    accepted: Acceptance | None = None

    def losses(self) -> dict[str, Lost]:
        return {kind: lost for kind, lost in self if isinstance(lost, Lost) and lost.count}


class EarlierVerdict(Result):
    run_id: str
    comparison_id: str
    verdict: Verdict


class SinceBest(Result):
    """The candidate beside the promoted run with the highest pass rate, on the cases that they share."""

    run_id: str
    promotions: int
    cases: int
    passed: int
    passed_now: int
    lost: int
    removed: int
    """That run's cases which the suite no longer has."""
