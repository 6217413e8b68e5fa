"""Which cases of a dataset version a run takes."""

from ...schemas.plans import RunPlan, Selection
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import SUSPECTS
from ...store.workspace import Workspace, sql_text


def attach_selected(space: Workspace, suite: str, dataset_version: str, selection: Selection) -> None:
    """Make the views `cases`, with the whole version, and `selected`."""
    space.attach("cases", CASES, dataset_version=dataset_version)
    chosen = f"split IN ({', '.join(map(sql_text, selection.splits))})"
    if selection.round_id:
        space.attach("asked_again", SUSPECTS, suite=suite, round_id=selection.round_id)
        chosen = "case_id IN (FROM asked_again)"
    elif selection.limit:
        # By id, because a version is the same whatever the order of its file.
        chosen = f"case_id IN (SELECT case_id FROM cases WHERE {chosen} ORDER BY case_id LIMIT {selection.limit:d})"
    space.run(f"CREATE OR REPLACE TEMP VIEW selected AS FROM cases WHERE {chosen}")


def attach_planned(space: Workspace, plan: RunPlan) -> None:
    """Also make the view `planned`: one row a call, with the sent fields and no label."""
    attach_selected(space, plan.suite, plan.dataset_version, plan.selection)
    space.run(f"""
        CREATE OR REPLACE TEMP VIEW planned AS
        SELECT case_id, unnest(generate_series(1, {plan.trials:d})) AS trial, input_hash,
               question, messages, context, vars, scope
        FROM selected
    """)
