"""What a comparison shows of the held-out split, and what it says about that split's wear."""

from ...schemas.results import MAX_LISTED_CASES, CaseList, Comparison, HoldoutUse
from ...schemas.tables.holdout import HOLDOUT_REVEALS, HOLDOUT_USES
from ...store.holdout import may_show_sql, record_reveal
from .tables import Scope


def holdout_use(scope: Scope, comparison: Comparison) -> HoldoutUse | None:
    """Record the held-out cases that the comparison shows. None where the split has never been used."""
    space, store, suite = scope.space, scope.space.store, comparison.suite
    if comparison.revealed:
        changes = comparison.suite_changes
        listed = {case.id for _, cases in comparison if isinstance(cases, CaseList) for case in cases.cases}
        listed.update(case.id for each in comparison.preferences.values() for case in each.lost)
        listed.update(*(lost.names for lost in changes.losses().values()) if changes else ())
        shown = space.run(
            f"SELECT case_id FROM {scope.labels} WHERE is_held_out AND case_id IN $ids::VARCHAR[]", ids=list(listed)
        )
        record_reveal(store, suite, (case_id for (case_id,) in shown))
    if not (runs := len(store.keys(HOLDOUT_USES, suite=suite))):
        return None
    space.attach("reveals", HOLDOUT_REVEALS, suite=suite)
    seen = space.run(
        f"SELECT case_id FROM {scope.dataset} SEMI JOIN reveals USING (case_id) WHERE NOT {may_show_sql()} ORDER BY 1"
    )
    return HoldoutUse(
        cases=space.value(f"SELECT count(*) FROM {scope.labels} WHERE is_held_out"),
        runs=runs,
        seen=len(seen),
        seen_ids=[case_id for (case_id,) in seen[:MAX_LISTED_CASES]],
    )
