"""Every gate of a suite, on one pair of runs."""

from ...schemas.losses import Drop, SuiteChanges
from ...schemas.results import GateResult, RunSummary
from ..comparison.preferences import Preferred
from ..comparison.settling import Settled
from ..comparison.tables import Pair
from .ceilings import ceiling_gate
from .critical import critical_gate
from .evidence import evidence_gate
from .judges import admission_gates, silent_gate
from .preference import preference_gate
from .quality import every_case_gate, quality_gate
from .regressions import blind_regressions_gate, regressions_gate, worsened_gate
from .reliability import reliability_gate
from .suite import suite_gate


def all_gates(
    pair: Pair,
    candidate: RunSummary,
    baseline: RunSummary | None,
    settled: Settled | None,
    drops: list[Drop],
    changes: SuiteChanges | None,
    cannot_fail: dict[str, str],
    unread_labels: list[str],
    preferred: dict[str, Preferred],
) -> list[GateResult]:
    wanted = pair.suite.gates
    gates = [critical_gate(pair, candidate, cannot_fail, unread_labels)]
    if wanted.regressions:
        blind = blind_regressions_gate(pair, wanted.regressions)
        gates.append(blind or (baseline and regressions_gate(pair, wanted.regressions, settled, drops)))
    gates.append(worsened_gate(pair, wanted.worsened, [] if wanted.regressions else drops))
    if not baseline and not wanted.has_a_floor:
        gates.append(every_case_gate(candidate))
    elif wanted.pass_rate and (baseline or wanted.pass_rate.min is not None):
        gates.append(quality_gate(pair, None, wanted.pass_rate))
    if wanted.reliability:
        gates.append(reliability_gate(pair, wanted.reliability))
    gates += [
        silent_gate(check) if check in candidate.silent_checks else quality_gate(pair, check, gate)
        for check, gate in wanted.checks.items()
        if check not in preferred
    ]
    gates += [preference_gate(pair, each) for each in preferred.values()]
    preferences = {name: each.summary for name, each in preferred.items()}
    gates += [ceiling_gate(name, gate, candidate, baseline) for name, gate in wanted.ceilings().items()]
    gates.append(evidence_gate(pair, candidate, baseline, preferences))
    ungated = GateResult(name="evidence", verdict="inconclusive", reason="every gate is turned off")
    decided = [gate for gate in gates if gate] or [ungated]
    if not candidate.passed and [(gate.name, gate.verdict) for gate in decided] == [("regressions", "pass")]:
        reason = "the candidate passes no case, and regressions, the only gate, allows the loss of all"
        decided.append(GateResult(name="evidence", verdict="inconclusive", reason=reason))
    return [*decided, *([suite_gate(changes)] if changes else []), *admission_gates(candidate.judges | preferences)]
