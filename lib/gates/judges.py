"""The gates that keep a judge from deciding what it has not earned the right to."""

from ...schemas.results import GateResult, RunSummary
from ..judges.figures import standing


def admission_gates(candidate: RunSummary) -> list[GateResult]:
    return [
        GateResult(
            name=f"judge.{name}",
            verdict="pass" if judge.decides else "inconclusive",
            reason=f"{standing(judge)}{'' if judge.decides else ', so its verdicts decide nothing'}: {judge.reason}",
        )
        for name, judge in candidate.judges.items()
        if not judge.advisory
    ]


def silent_gate(check: str) -> GateResult:
    reason = "a judge that is advisory or not admitted can neither pass nor fail a gate"
    return GateResult(name=f"checks.{check}", verdict="inconclusive", reason=reason)
