"""From a count on a page to its cases. A selection is written as the filters of the workbench's list."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from ...schemas.checks import CALL_CHECK
from ...schemas.results import Comparison
from ..display.addresses import workbench_link

Link = Callable[..., str | None]
"""Takes filters, and gives the address of those cases, if there is one."""

# A file holds only the cases that changed or fail, and knows this much of each.
_IN_A_FILE = {"change": "kind", "check": "check", "category": "category", "stage": "stage", "critical": "critical"}
_GATES: dict[str, dict[str, Any]] = {
    "critical": {"critical": 1},
    "regressions": {"change": "regression"},
    "worsened": {"change": "worsened"},
    "pass_rate": {"outcome": "fail"},
    "reliability": {"outcome": "fail"},
    "error_rate": {"check": CALL_CHECK},
    "timeout_rate": {"status": "timeout"},
    "retry_rate": {"retried": "any"},
}


def file_link(comparison: Comparison) -> Link:
    def link(side: str = "candidate", **filters: Any) -> str | None:
        if side == "candidate" and filters.keys() <= {*_IN_A_FILE, "outcome"} and filters.get("outcome") != "pass":
            return "#cases?" + urlencode({_IN_A_FILE.get(name, name): value for name, value in filters.items()})
        elsewhere = workbench_link("comparisons", comparison.comparison_id, **filters, side=side)
        return elsewhere and f"{elsewhere}#cases"

    return link


def of_gate(gate: str, comparison: Comparison, checks: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The cases that a gate is about."""
    kind, _, name = gate.partition(".")
    if name in comparison.preferences:
        return {"preference": name, "result": "loss"}
    if kind == "checks":
        return {"check": name}
    if gate.endswith("_abstention_rate"):
        check = next(check["name"] for check in checks if check["type"] == "abstention")
        return {"check": check, "behavior": "abstain" if gate.startswith("missed") else "answer"}
    if gate == "regressions" and not comparison.regressions.count:
        doubts = {"unresolved": comparison.unresolved, "undecided": comparison.undecided}
        return next(({"change": change} for change, cases in doubts.items() if cases.count), None)
    return _GATES.get(gate)
