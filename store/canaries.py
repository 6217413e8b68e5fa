"""The record of a canary: its plan, which cannot change, and its looks."""

import json
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from ..schemas.canaries import CanaryDecision, CanaryPlan, Figure
from ..schemas.errors import InputError
from ..schemas.tables.canaries import CANARY_EVENTS, CANARY_GATES, CANARY_PLANS, CANARY_ROLLBACKS
from ..schemas.values import flattened
from .store import Store


def page_key(name: str) -> str:
    return f"canary_reports/{name}/report.html"


def register(store: Store, plan: CanaryPlan, now: datetime) -> datetime:
    """Store a plan unless its name is taken, and return the time of its first use."""
    if not (rows := store.read_rows(CANARY_PLANS, plan=plan.name)):
        row = plan.model_dump(include={"control", "canary", "rollback_to"}) | {
            "registered_at": now,
            "registered_late": now > plan.window.start,
            "window_start": plan.window.start,
            "window_end": plan.window.end,
            "terms": json.dumps(plan.terms()),
        }
        store.write_rows(CANARY_PLANS, [row], plan=plan.name)
        rows = store.read_rows(CANARY_PLANS, plan=plan.name)  # another writer may have won
    first = rows[0]
    # Validated again, so that a key which a later Passline adds is no change.
    before, given = _terms(CanaryPlan.model_validate(json.loads(first["terms"]))), _terms(plan)
    changes = [
        f"{key} was {before.get(key, 'not set')} and is now {given.get(key, 'not set')}"
        for key in before | given
        if before.get(key) != given.get(key)
    ]
    if changes:
        raise InputError(
            f"The plan '{plan.name}' has changed since its first use on {first['registered_at']:%Y-%m-%d %H:%M} UTC: "
            f"{'; '.join(changes)}. Undo the change, or give the new plan another name"
        )
    return first["registered_at"]


def _terms(plan: CanaryPlan) -> dict[str, str]:
    return {key: json.dumps(value) for key, value in flattened(plan.terms()).items()}


def first_rollback(store: Store, name: str) -> dict[str, Any] | None:
    return next(iter(store.read_rows(CANARY_ROLLBACKS, plan=name)), None)


def record_look(store: Store, look: CanaryDecision) -> None:
    if look.decision == "rollback":
        reason = "; ".join(f"{gate.name}: {gate.reason}" for gate in look.gates if gate.verdict == "fail")
        store.write_rows(CANARY_ROLLBACKS, [{"decided_at": look.checked_at, "reason": reason}], plan=look.name)
    shared = look.model_dump(include={"checked_at", "decision", "control_events", "canary_events"})
    rows = []
    for gate in look.gates:
        figure = look.figures.get(gate.name, Figure())
        values = {
            "control_value": figure.control,
            "canary_value": figure.canary,
            "adjusted_value": figure.adjusted_canary,
        }
        rows.append(shared | values | {"gate": gate.name, "verdict": gate.verdict, "reason": gate.reason})
    store.write_rows(CANARY_GATES, rows, f"{look.checked_at:%Y%m%d-%H%M%S}-{uuid4().hex[:6]}", plan=look.name)


def was_announced(store: Store, look: CanaryDecision) -> bool:
    return any(row["decision"] == look.decision for row in store.read_rows(CANARY_EVENTS, plan=look.name))


def mark_announced(store: Store, look: CanaryDecision) -> None:
    row = {"decision": look.decision, "emitted_at": datetime.now(UTC)}
    store.write_rows(CANARY_EVENTS, [row], look.decision, plan=look.name)
