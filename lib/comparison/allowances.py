"""What a suite expressly allows to get worse. A gate of its own then decides, and the tests for a drop leave it out."""

from dataclasses import dataclass

from .tables import Scope, Side


@dataclass(frozen=True)
class Allowances:
    cases: int
    """How many cases may regress."""
    passes: bool
    """Whether the pass rate may fall, by a margin or because regressions are not gated."""
    worsened: bool
    """Whether the number of worsened cases has a limit."""
    checks: int
    """The set of checks whose mean has a margin."""
    statuses: str
    """A condition on the outputs that have a limit on their rate."""

    def counted_trials(self, side: Side) -> str:
        """A query for the side's `trial_results`, without what is allowed."""
        trials = f"""
            SELECT * REPLACE (
                failed_checks & ~{self.checks:d}::HUGEINT AS failed_checks,
                undecided_checks & ~{self.checks:d}::HUGEINT AS undecided_checks
            )
            FROM trial_results('{side.grades}')
        """
        limited = f"ANTI JOIN (FROM {side.outputs} WHERE {self.statuses}) USING (case_id, trial)"
        return trials + (limited if self.statuses else "")


def allowances_of(scope: Scope) -> Allowances:
    gates = scope.suite.gates
    with_margin = [name for name, gate in gates.checks.items() if gate.max_drop is not None]
    return Allowances(
        cases=gates.regressions.max if gates.regressions else 0,
        passes=not gates.regressions or bool(gates.pass_rate and gates.pass_rate.max_drop is not None),
        worsened=gates.worsened is not None,
        checks=scope.bits(with_margin),
        statuses="status <> 'ok'" if gates.error_rate else "status = 'timeout'" if gates.timeout_rate else "",
    )
