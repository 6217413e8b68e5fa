"""The gates that keep a judge from deciding what it has not earned the right to."""

from collections.abc import Mapping

from ...schemas.judge_results import JudgeWork
from ...schemas.results import GateResult
from ..judges.figures import standing


def admission_gates(judges: Mapping[str, JudgeWork]) -> list[GateResult]:
    return [
        GateResult(
            name=f"judge.{name}",
            verdict="pass" if judge.decides else "inconclusive",
            reason=f"{standing(judge)}{'' if judge.decides else ', so its verdicts decide nothing'}: {judge.reason}",
        )
        for name, judge in judges.items()
        if not judge.advisory
    ]


def silent_gate(check: str) -> GateResult:
    reason = "a judge that is advisory or not admitted can neither pass nor fail a gate"
    return GateResult(name=f"checks.{check}", verdict="inconclusive", reason=reason)
