"""A round of confirmation: which cases are asked again, how often, and what their answers come to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from hashlib import md5
from typing import Literal, NamedTuple

from ...schemas.gates import RegressionsGate
from ...schemas.plans import GradedRun
from ...schemas.values import digest
from ..statistics.confirmation import Finding, Suspect, can_be_significant, find_regressed, too_poor_to_clear
from ..statistics.exact import Counts
from ..statistics.intervals import PairedSums
from ..statistics.stepwise import finding_so_far, is_expected_to_pass, looks, passes_rarely

Yardstick = Literal["fresh", "stored", "history"]
"""Where the baseline's trials come from."""

_NEW_PASS_TRIALS = 5


class Known(NamedTuple):
    """A case before it is asked again."""

    case_id: str
    fails: bool
    first_asks: Counts
    record: tuple[int, int] | None = None
    repeats: tuple[int, int] = (0, 0)
    """The baseline's passes and trials when it was itself a candidate, and was asked again."""


class Answers(NamedTuple):
    """One case's trials in a step."""

    passes: int
    trials: int
    undecided: int = 0
    failed_calls: int = 0


@dataclass(frozen=True)
class Step:
    """One extra run for each side that is asked."""

    round_id: str
    case_ids: list[str]
    trials: int
    trials_before: int = 0
    graded: dict[str, GradedRun] = field(default_factory=dict)

    def run_id(self, side: str) -> str:
        return f"{self.round_id}-{side}"


@dataclass(frozen=True)
class Round:
    run_ids: tuple[str, str]
    """The candidate's and the baseline's."""
    gate: RegressionsGate
    yardstick: Yardstick
    suspects: dict[str, Suspect]
    """Those that the budget covers, the most pressing first."""
    unasked: list[str]
    """Those that it does not."""
    lucky: list[str]
    """Failing cases that the baseline passed, but by luck, as its own further trials showed."""
    new_passes: dict[str, Suspect]
    """Passing cases that hardly ever passed before."""
    steps: tuple[Step, ...] = ()
    obstacle: str | None = None
    """Why the next step could not be asked."""

    @property
    def sides(self) -> list[str]:
        return ["candidate", "baseline"] if self.yardstick == "fresh" else ["candidate"]

    def next_step(self) -> Step | None:
        ends = self._looks()
        if len(self.steps) == len(ends):
            return None
        before = ends[len(self.steps) - 1] if self.steps else 0
        trials = ends[len(self.steps)] - before
        spent = sum(len(step.case_ids) * step.trials for step in self.steps)
        affordable = (self.gate.max_calls - spent) // trials
        asked = sorted(self._open_cases(before)[:affordable])
        # Named for what is asked, so that a change of checks or labels that leaves the same suspects costs no call.
        name = [*self.run_ids, trials, [[case_id] for case_id in asked], *([before] if before else [])]
        return Step(digest(name), asked, trials, before) if asked else None

    def after(self, step: Step, answers: dict[str, dict[str, Answers]]) -> "Round":
        """`answers` is by side and case."""

        def updated(cases: dict[str, Suspect]) -> dict[str, Suspect]:
            now, before = answers["candidate"], answers.get("baseline", {})
            return {id: _with(case, now[id], before.get(id)) if id in now else case for id, case in cases.items()}

        steps = (*self.steps, step)
        return replace(self, suspects=updated(self.suspects), new_passes=updated(self.new_passes), steps=steps)

    def findings(self, first_trials: PairedSums | None = None) -> tuple[dict[str, Finding], bool]:
        """A finding for each suspect, and whether their further trials show a broad drop."""
        findings: dict[str, Finding] = {}
        broad = False
        if self.yardstick == "history":
            findings = {id: self._so_far(id) or "unresolved" for id in self.suspects}
        elif self.suspects:
            found, broad = find_regressed(list(self.suspects.values()), self.yardstick == "stored", first_trials)
            findings = dict(zip(self.suspects, found, strict=True))
        cleared = {id: self.suspects[id] for id, finding in findings.items() if finding == "flaky"}
        findings.update((id, "unresolved") for id in (*too_poor_to_clear(cleared), *self.unasked))
        findings.update((id, "flaky") for id in self.lucky)
        return findings, broad

    @property
    def ran_out(self) -> bool:
        """Whether the budget left a suspect open."""
        return bool(self.unasked) or (self.yardstick == "history" and not all(map(self._so_far, self.suspects)))

    def _looks(self) -> list[int]:
        return looks(self.gate.confirm) if self.yardstick == "history" else [self.gate.confirm]

    def _so_far(self, case_id: str) -> Finding | None:
        is_last = len(self.steps) == len(self._looks()) and case_id in self.steps[-1].case_ids
        return finding_so_far(self.suspects[case_id], len(self.suspects), is_last)

    def _open_cases(self, trials_made: int) -> list[str]:
        if not self.steps:
            return [*self.suspects, *self.new_passes]
        suspects = [id for id in self.suspects if not self._so_far(id)]
        promising = [
            id for id, case in self.new_passes.items() if trials_made < (_NEW_PASS_TRIALS if case.passes else 2)
        ]
        last_asked = set(self.steps[-1].case_ids)
        return [id for id in (*suspects, *promising) if id in last_asked]


def open_round(
    run_ids: tuple[str, str], gate: RegressionsGate, yardstick: Yardstick, stored_trials: int, cases: Iterable[Known]
) -> Round:
    """`cases` has every case that fails and could be excused, and, with history, those that pass and seldom did."""
    known = sorted(cases, key=_urgency)
    failing = [case for case in known if case.fails]
    lucky, new_passes = [], []
    if yardstick == "history":
        chosen = [case for case in failing if is_expected_to_pass(_suspect(case))]
        lucky = [
            case for case in failing if case.first_asks.baseline_passes and not is_expected_to_pass(_suspect(case))
        ]
        new_passes = [case for case in known if not case.fails and passes_rarely(_suspect(case))]
    elif yardstick == "fresh":
        chosen = [case for case in failing if case.first_asks.shortfall > 0]
    elif can_be_significant(stored_trials, gate.confirm, len(failing)):
        chosen = failing  # choosing by the stored trials would bias the test that then uses them
    else:
        chosen = [case for case in failing if case.first_asks.baseline_passes]
    first_calls = {"fresh": 2 * gate.confirm, "stored": gate.confirm, "history": looks(gate.confirm)[0]}[yardstick]
    affordable = gate.max_calls // first_calls
    return Round(
        run_ids,
        gate,
        yardstick,
        suspects={
            case.case_id: Suspect(0, 0) if yardstick == "fresh" else _suspect(case) for case in chosen[:affordable]
        },
        unasked=[case.case_id for case in chosen[affordable:]],
        lucky=[case.case_id for case in lucky],
        new_passes={case.case_id: _suspect(case) for case in new_passes[:affordable]},
    )


def _urgency(case: Known) -> tuple[bool, str]:
    return not case.first_asks.baseline_passes, md5(case.case_id.encode(), usedforsecurity=False).hexdigest()


def _suspect(case: Known) -> Suspect:
    passes, trials, *_ = case.first_asks
    return Suspect(passes + case.repeats[0], trials + case.repeats[1], record=case.record)


def _with(case: Suspect, now: Answers, before: Answers | None) -> Suspect:
    if before:
        # A failed call or a grader's error says nothing about what the baseline could do.
        known = before.trials - before.failed_calls - before.undecided
        case = replace(case, baseline_passes=before.passes, baseline_trials=known)
    return replace(
        case,
        passes=case.passes + now.passes,
        trials=case.trials + now.trials - now.undecided,
        has_undecided_trials=case.has_undecided_trials or now.undecided > 0,
    )
