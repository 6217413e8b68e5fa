"""The cases that a stored run failed."""

import json

from ..schemas.errors import InputError
from ..schemas.plans import RunPlan
from ..schemas.tables.runs import GRADES, GRADINGS
from .relations import Relation, new_table, stored_rows
from .workspace import Workspace


def failed_cases(space: Workspace, run: RunPlan) -> Relation:
    """Their `case_id`s. Each case counts under the latest grading that has it, since one that was reworded drops out."""
    gradings = sorted(space.store.read_rows(GRADINGS, **run.key), key=lambda row: row["graded_at"], reverse=True)
    if not gradings:
        raise InputError(f"Run {run.run_id} has not been graded; `passline resume {run.run_id}` does that")
    outcomes, found = new_table(space, "outcomes", "SELECT '' AS case_id, '' AS outcome WHERE false"), 0
    for grading in gradings:
        grades = stored_rows(space, GRADES, **{name: grading[name] for name in GRADES.partitions})
        found += space.value(
            f"""
            INSERT INTO {outcomes}
            SELECT case_id, outcome_of(check_name, outcome, list_contains($silent::TEXT[], check_name))
            FROM {grades} ANTI JOIN {outcomes} USING (case_id) GROUP BY case_id
            """,
            silent=json.loads(grading["settings"]).get("silent_checks", []),
        )
        if found == run.cases:
            break
    return f"(SELECT case_id FROM {outcomes} WHERE outcome = 'fail')"
