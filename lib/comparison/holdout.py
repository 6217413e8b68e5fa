"""What a comparison shows of the held-out split, and what it says about that split's wear."""

from ...schemas.results import MAX_LISTED_CASES, CaseList, Comparison, HoldoutUse
from ...schemas.tables.holdout import HOLDOUT_REVEALS, HOLDOUT_USES
from ...store.holdout import record_reveal
from ...store.workspace import Workspace


def holdout_use(space: Workspace, comparison: Comparison) -> HoldoutUse | None:
    """Record the held-out cases that the comparison shows. None where the split has never been used."""
    store, suite = space.store, comparison.suite
    if comparison.revealed:
        listed = {case.id for _, cases in comparison if isinstance(cases, CaseList) for case in cases.cases}
        shown = space.run(
            "SELECT case_id FROM labels WHERE split = 'holdout' AND case_id IN $ids::VARCHAR[]", ids=list(listed)
        )
        record_reveal(store, suite, (case_id for (case_id,) in shown))
    if not (runs := len(store.keys(HOLDOUT_USES, suite=suite))):
        return None
    space.attach("reveals", HOLDOUT_REVEALS, suite=suite)
    seen = space.run("SELECT case_id FROM cases SEMI JOIN reveals USING (case_id) WHERE split = 'holdout' ORDER BY 1")
    return HoldoutUse(
        cases=space.value("SELECT count(*) FROM labels WHERE split = 'holdout'"),
        runs=runs,
        seen=len(seen),
        seen_ids=[case_id for (case_id,) in seen[:MAX_LISTED_CASES]],
    )
