"""Which cases of a dataset version a run takes."""

from typing import NamedTuple

import pyarrow as pa

from ...schemas.plans import RunPlan, Selection
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import SUSPECTS
from ...store.relations import Relation, given_rows
from ...store.workspace import Workspace, sql_text


class SelectedCases(NamedTuple):
    """The names of two views of the `cases` table."""

    whole: Relation
    selected: Relation


def attach_selected(space: Workspace, suite: str, dataset_version: str, selection: Selection) -> SelectedCases:
    views = SelectedCases("cases", "selected")
    space.attach(views.whole, CASES, dataset_version=dataset_version)
    if selection.round_id:
        space.attach("asked_again", SUSPECTS, suite=suite, round_id=selection.round_id)
        chosen = f"FROM {views.whole} WHERE case_id IN (FROM asked_again)"
    else:
        chosen = chosen_cases(space, views.whole, selection)
    space.run(f"CREATE OR REPLACE TEMP VIEW {views.selected} AS {chosen}")
    return views


def chosen_cases(space: Workspace, cases: Relation, selection: Selection) -> str:
    """A query for those of the cases that match every part of the selection, by any of that part's values."""

    def listed(names: list[str]) -> str:
        return f"FROM {given_rows(space, pa.table({'name': pa.array(names, pa.string())}))}"

    conditions = [f"split IN ({', '.join(map(sql_text, selection.splits))})"]
    if selection.cases:
        conditions.append(f"case_id IN ({listed(selection.cases)})")
    if selection.categories:
        conditions.append(f"category IN ({listed(selection.categories)})")
    if selection.tags:
        conditions.append(f"list_has_any(tags, (SELECT list(name) {listed(selection.tags)}))")
    if selection.failed_in:
        conditions.append(f"case_id IN ({listed(selection.failed)})")
    chosen = " AND ".join(conditions)
    if selection.limit:
        # By id, because a version is the same whatever the order of its file.
        chosen = f"case_id IN (SELECT case_id FROM {cases} WHERE {chosen} ORDER BY case_id LIMIT {selection.limit:d})"
    return f"FROM {cases} WHERE {chosen}"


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
