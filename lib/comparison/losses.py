"""What a suite has lost since its baseline ran."""

import json
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ...schemas.cases import LABELS
from ...schemas.checks import MODELS, OutputLayout
from ...schemas.losses import Lost, SuiteChanges
from ...schemas.plans import GradedRun
from ...schemas.results import MAX_LISTED_CASES
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import GRADINGS
from ...store.holdout import may_show_sql
from ...store.store import Store
from ..matching.macros import define_matching
from .tables import Pair

_GRADED_LABELS = [
    "behavior",
    "judgments",
    "turn_labels",
    *(label.column or name for name, label in LABELS.items() if label.expects),
]

_STRICTER_WITH_MORE = "required_facts", "forbidden_claims", "forbidden_tools"

_SCOPES = '[{"categories": ["VARCHAR"], "tags": ["VARCHAR"], "critical": "BOOLEAN"}]'

Settings = dict[str, Any]


def suite_changes(pair: Pair) -> SuiteChanges | None:
    """None where nothing was lost. What was added is no loss."""
    if not pair.baseline:
        return None
    changes = SuiteChanges(**_lost_cases(pair), **_lost_checks(pair.space.store, pair.baseline.graded))
    return changes if changes.losses() else None


def _lost_cases(pair: Pair) -> dict[str, Any]:
    assert pair.baseline
    space, then = pair.space, pair.baseline.graded.run.dataset_version
    if then == pair.candidate.graded.dataset_version:
        return {}
    space.attach("cases_then", CASES, dataset_version=then)
    define_matching(space, "is_within")
    graded = _GRADED_LABELS + ["metadata"] * any(check.reads_label("metadata") for check in pair.suite.checks)
    relabelled = " OR ".join(f"before.{label} IS DISTINCT FROM now.{label}" for label in graded)
    # A case that has just been held out was open until now, so its id gives nothing away.
    rows = space.run(
        f"""
        WITH paired AS (
            SELECT case_id, {may_show_sql(pair.revealed, "before.split")} AS is_shown,
                   -- The checks whose `when` no longer takes the case.
                   [held.critical FOR held IN from_json($scopes, '{_SCOPES}')
                    IF is_within(before.category, before.tags, held.categories, held.tags)
                    AND NOT is_within(now.category, now.tags, held.categories, held.tags)] AS escaped,
                   before.critical OR list_contains(escaped, true) OR {_weakens_a_critical_check(pair)} AS critical,
                   CASE
                       WHEN now.input_hash IS NULL THEN 'cases_removed'
                       WHEN NOT list_contains($splits, now.split) THEN 'cases_moved'
                       WHEN before.input_hash <> now.input_hash THEN 'cases_reworded'
                       WHEN {relabelled} OR before.critical > now.critical OR len(escaped) > 0 THEN 'cases_relabelled'
                   END AS loss
            FROM cases_then AS before LEFT JOIN {pair.dataset} AS now USING (case_id)
            WHERE list_contains($splits, before.split)
        )
        SELECT loss, count(*), count(*) FILTER (critical),
               min_by(case_id, (NOT critical, case_id), {MAX_LISTED_CASES}) FILTER (is_shown)
        FROM paired WHERE loss IS NOT NULL GROUP BY loss
        """,
        splits=pair.candidate.graded.run.selection.splits,
        scopes=json.dumps([check.scope() | {"critical": check.critical} for check in pair.suite.checks if check.when]),
    )
    return {loss: Lost(count=number, critical=critical, names=ids or []) for loss, number, critical, ids in rows}


def _weakens_a_critical_check(pair: Pair) -> str:
    """SQL: a case that is still there has lost some of a label that a critical check holds it to."""
    lost = []
    for label in _GRADED_LABELS:
        if label != "turn_labels" and any(check.critical and check.reads_label(label) for check in pair.suite.checks):
            is_kept = f"before.{label} IS NOT DISTINCT FROM now.{label} OR before.{label} IS NULL"
            if label in _STRICTER_WITH_MORE:
                is_kept += f" OR list_has_all(coalesce(now.{label}, []), before.{label})"
            in_turns = f"(before.turn_labels -> '$[*].{label}') <> coalesce(now.turn_labels -> '$[*].{label}', [])"
            lost += [f"NOT ({is_kept})", f"({in_turns} AND len(before.turn_labels -> '$[*].{label}') > 0)"]
    return f"coalesce(now.input_hash NOT NULL AND ({' OR '.join(lost) or 'false'}), false)"


def _lost_checks(store: Store, baseline: GradedRun) -> dict[str, Any]:
    gradings = store.read_rows(GRADINGS, **baseline.run.key)
    then = json.loads(min(gradings, key=lambda row: row["graded_at"])["settings"])
    now = json.loads(next(row for row in gradings if baseline.key.items() <= row.items())["settings"])
    removed, changed = [], []
    for check in then["checks"]:
        # Under whatever name, a check that does the same and is no less critical is still there.
        if not any(
            _logic(check) == _logic(other) and other["critical"] >= check["critical"] for other in now["checks"]
        ):
            is_kept = any(other["name"] == check["name"] for other in now["checks"])
            (changed if is_kept else removed).append(check)
    if _set_apart(then["output"], OutputLayout) != _set_apart(now["output"], OutputLayout):
        changed.append({"name": "the `output` settings", "critical": False})
    return {"checks_removed": _lost(removed), "checks_changed": _lost(changed)}


def _lost(checks: list[Settings]) -> Lost:
    names = [check["name"] for check in sorted(checks, key=lambda check: not check["critical"])]
    return Lost(count=len(checks), critical=sum(check["critical"] for check in checks), names=names)


def _logic(check: Settings) -> Settings:
    return _set_apart(check | {"name": None, "critical": None}, MODELS[check["type"]])


def _set_apart(settings: Settings, model: type[BaseModel]) -> Settings:
    """Without the defaults, so that a setting which an earlier Passline lacked is no change."""
    defaults = {
        name: to_jsonable_python(field.get_default(call_default_factory=True))
        for name, field in model.model_fields.items()
        if not field.is_required()
    }
    return _without(settings, defaults)


def _without(settings: Settings, defaults: Settings) -> Settings:
    kept = {}
    for name, value in settings.items():
        default = defaults.get(name)
        if isinstance(value, dict) and isinstance(default, dict):
            value, default = _without(value, default), {}
        if name not in defaults or value != default:
            kept[name] = value
    return kept
