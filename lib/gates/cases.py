"""The gates that count cases: regressions, critical failures, and whether there is evidence at all."""

from ...schemas.gates import RegressionsGate
from ...schemas.plans import GradedRun, Round
from ...schemas.results import ConfirmationSummary, GateResult, RunSummary
from ...schemas.suite import Suite
from ...store.workspace import Workspace
from ..comparison.listing import first_ids
from ..comparison.tables import sql
from ..display.wording import count
from .verdicts import Finding, gate_from


def regressions_gate(
    space: Workspace, gate: RegressionsGate, round: Round | None, confirmation: ConfirmationSummary | None
) -> GateResult:
    changes = dict(
        space.run("""
            SELECT change, count(*) FROM compared WHERE NOT (change = 'undecided' AND baseline_is_known_to_fail) GROUP BY change
        """)
    )
    regressed = changes.get("regression", 0)
    found = f"{count(regressed, 'case')} passed before and {'fails' if regressed == 1 else 'fail'} now"
    if not regressed:
        found = "no case regressed"
    if gate.max:
        found += f" ({gate.max:,} allowed)"
    if confirmation and confirmation.broad_drop:
        found += "; the suspects dropped when taken together"
    if regressed > gate.max:
        return GateResult(name="regressions", verdict="fail", reason=found)

    doubts = {
        "unresolved": f"unresolved ({_why_unresolved(gate, round, confirmation)})",
        "undecided": "undecided by the grader",
        "uncompared": "failing with no baseline result to compare",
    }
    if regressed + sum(changes.get(change, 0) for change in doubts) > gate.max:
        open_cases = ", ".join(
            f"{count(changes[change], 'case')} {doubt}" for change, doubt in doubts.items() if change in changes
        )
        return GateResult(name="regressions", verdict="inconclusive", reason=f"{open_cases}; apart from that, {found}")
    if flaky := changes.get("flaky"):
        found += f"; {count(flaky, 'suspect')} proved flaky"
    if worsened := changes.get("worsened"):
        found += f"; {count(worsened, 'case')} failed before and worsened, which gates only on a critical check"
    return GateResult(name="regressions", verdict="pass", reason=found)


def _why_unresolved(gate: RegressionsGate, round: Round | None, confirmation: ConfirmationSummary | None) -> str:
    if round and round.obstacle:
        return round.obstacle
    if confirmation and confirmation.asked < confirmation.suspects:
        return f"the budget of {count(gate.max_calls, 'call')} ran out; raise regressions.max_calls"
    return "too few trials with a known result to tell; raise regressions.confirm"


def critical_gate(space: Workspace, suite: Suite, silent: list[str], reveal: bool) -> GateResult | None:
    critical = any(check.critical and check.name not in silent for check in suite.checks)
    if not critical and not space.value("SELECT bool_or(critical) FROM labels"):
        return None

    def cases_where(condition: str) -> tuple[int, str]:
        total = space.value(f"SELECT count(*) FROM compared WHERE {condition}")
        return total, count(total, "case") + first_ids(space, f"FROM compared WHERE {condition}", total, reveal)

    findings: list[Finding] = [("pass", "every critical case and check passes")]
    failing, which = cases_where("fails_critically")
    if failing:
        findings.append(("fail", f"a critical case or check does not pass, in {which}"))
    undecided, which = cases_where("may_fail_critically")
    if undecided:
        findings.append(("inconclusive", f"a critical case or check is undecided, in {which}"))
    return gate_from("critical", findings)


def evidence_gate(
    space: Workspace, suite: Suite, graded: GradedRun, candidate: RunSummary, baseline: RunSummary | None
) -> GateResult | None:
    """Present only where a pass would rest on too little."""
    reasons = []
    silent = {"call", *candidate.silent_checks}
    decides = any(check.passed + check.failed for name, check in candidate.checks.items() if name not in silent)
    # A score with no `min` of its own still decides something where a gate holds its mean.
    decides = decides or any(candidate.checks[name].scored for name in suite.gates.checks)
    # A judge that is waiting for admission has a gate of its own, which says what to do.
    if not decides and all(judge.advisory or judge.decides for judge in candidate.judges.values()):
        advice = (
            "add a check that applies, or give a score a 'min'" if candidate.statuses.get("ok") else "every call failed"
        )
        reasons.append(f"no check could decide any case; {advice}")
    if baseline and candidate.passed < candidate.cases:
        reasons += _why_baseline_is_blind(space, suite, baseline)
    if lacking := _cases_not_answered(space, graded):
        reasons.append(f"the candidate was not asked {count(lacking, 'case')} that the dataset now has; run it again")
    return gate_from("evidence", [("inconclusive", reason) for reason in reasons]) if reasons else None


def _why_baseline_is_blind(space: Workspace, suite: Suite, baseline: RunSummary) -> list[str]:
    """A case that the baseline fails cannot regress, so a fault of the suite that fails most would hide the rest."""
    reasons = []
    silent = {"call", *baseline.silent_checks}
    fails_a_check = any(check.failed for name, check in baseline.checks.items() if name not in silent)
    if not baseline.passed or (baseline.passed == baseline.unchecked and fails_a_check):
        which = "the cases that a check decides" if baseline.passed else "these cases"
        reasons.append(f"the baseline passes none of {which}, so it cannot show a regression")
    structures = [check.name for check in suite.checks if check.type == "structure"]
    for check, unread, total, cause in space.run(sql("unread"), structures=structures):
        advice = "compare the suite's paths and fields with an output" + (f" ({cause})" if cause else "")
        reasons.append(f"the check {check} cannot read {unread:,} of {total:,} baseline outputs; {advice}")
    return reasons


def _cases_not_answered(space: Workspace, graded: GradedRun) -> int:
    """New or reworded cases that the run would take if it were started now."""
    selection = graded.run.selection
    chosen = "SELECT case_id FROM cases WHERE list_contains($splits, split)"
    if selection.limit:
        chosen += f" ORDER BY case_id LIMIT {selection.limit:d}"
    return space.value(f"SELECT count(*) FROM ({chosen}) ANTI JOIN labels USING (case_id)", splits=selection.splits)
