"""Which cases of a dataset version a run takes."""

from typing import NamedTuple

from ...schemas.plans import RunPlan, Selection
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import SUSPECTS
from ...store.relations import Relation
from ...store.workspace import Workspace, sql_text


class SelectedCases(NamedTuple):
    """The names of two views of the `cases` table."""

    whole: Relation
    selected: Relation


def attach_selected(space: Workspace, suite: str, dataset_version: str, selection: Selection) -> SelectedCases:
    views = SelectedCases("cases", "selected")
    space.attach(views.whole, CASES, dataset_version=dataset_version)
    chosen = f"split IN ({', '.join(map(sql_text, selection.splits))})"
    if selection.round_id:
        space.attach("asked_again", SUSPECTS, suite=suite, round_id=selection.round_id)
        chosen = "case_id IN (FROM asked_again)"
    elif selection.limit:
        # By id, because a version is the same whatever the order of its file.
        first = f"SELECT case_id FROM {views.whole} WHERE {chosen} ORDER BY case_id LIMIT {selection.limit:d}"
        chosen = f"case_id IN ({first})"
    space.run(f"CREATE OR REPLACE TEMP VIEW {views.selected} AS FROM {views.whole} WHERE {chosen}")
    return views


def attach_planned(space: Workspace, plan: RunPlan) -> Relation:
    cases = attach_selected(space, plan.suite, plan.dataset_version, plan.selection)
    space.run(f"CREATE OR REPLACE TEMP VIEW planned AS {calls_for(cases.selected, plan.trials)}")
    return "planned"


def calls_for(cases: Relation, trials: int) -> str:
    """A query with one row a call: `case_id`, `trial`, `input_hash`, the sent fields, and no label."""
    return f"""
        SELECT case_id, unnest(generate_series(1, {trials:d})) AS trial, input_hash,
               question, messages, context, vars, scope, turns, tool_results
        FROM {cases}
    """
