"""The cases that a ranking's page shows, each with its output from every variant."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ...schemas.plans import GradedRun
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import GRADES, OUTPUTS, STEPS
from ...schemas.tables.table import Table
from ...store.holdout import may_show_sql
from ...store.relations import given_rows, new_table, new_view, stored_rows
from ...store.runs import grading_settings
from ...store.thinking import thinking_apart
from ...store.workspace import Workspace
from ..redaction.redactor import Redactor
from ..reports.examples import MAX_CHARACTERS, read_cases
from ..reports.redacting import define_redaction, redacted_columns
from ..reports.room import IN_A_LIST

KINDS = {
    "split": "Passed by some",
    "failed": "Passed by none",
    "passed": "Passed by all",
}
_MOST_OUTPUTS = 2400
_MOST_FINDINGS = 8
_MOST_STEPS = 40
_CUT_STEP = ", ".join(
    f"{name} := left({name}, {IN_A_LIST.step_characters + 1})" for name in ("text", "name", "arguments", "result")
)

Row = dict[str, Any]


@dataclass(frozen=True)
class ShownCase:
    id: str
    """As it is stored. `case` has it as it is shown."""
    kind: str
    category: str | None
    case: Row
    outputs: list[Row]
    """In the order of the runs."""

    @property
    def checks(self) -> list[str]:
        return sorted({finding["check"] for output in self.outputs for finding in output["findings"]})


def read_shown(
    space: Workspace, runs: list[GradedRun], reveal: bool, redactor: Redactor | None
) -> tuple[dict[str, int], list[ShownCase]]:
    """How many cases may be shown of each kind, and the first of them. Those that the runs differ on come first."""
    if redactor:
        define_redaction(space, redactor)
    dataset = stored_rows(space, CASES, dataset_version=runs[0].dataset_version)
    grades = _of_all(space, GRADES, [run.key for run in runs])
    silent = grading_settings(space.store, **runs[0].key)["silent_checks"]
    # Of several trials, the one that decides the case's outcome.
    results = new_table(
        space,
        "results",
        f"""
        SELECT DISTINCT ON (place, case_id) place, case_id, trial,
               outcome_of(check_name, outcome, list_contains($silent::TEXT[], check_name)) AS ending
        FROM {grades} GROUP BY place, case_id, trial ORDER BY list_position(['fail', 'undecided', 'pass'], ending), trial
        """,
        silent=silent,
    )
    kinds = f"""(
        SELECT case_id, category, critical,
               CASE count_if(ending = 'pass') WHEN 0 THEN 1 WHEN {len(runs):d} THEN 2 ELSE 0 END AS kind
        FROM {results} JOIN {dataset} USING (case_id) WHERE {may_show_sql(reveal)} GROUP BY case_id, category, critical
    )"""
    names = list(KINDS)
    counts = {
        names[kind]: total for kind, total in space.run(f"SELECT kind, count(*) FROM {kinds} GROUP BY 1 ORDER BY 1")
    }
    first = space.rows(f"FROM {kinds} ORDER BY kind, NOT critical, case_id LIMIT {_MOST_OUTPUTS // len(runs):d}")
    if not first:
        return counts, []
    ids = given_rows(space, pa.table({"case_id": [row["case_id"] for row in first]}))
    chosen = f"(FROM {results} SEMI JOIN {ids} USING (case_id))"

    def shown(table: Table, rows: str) -> str:
        return new_view(space, "shown", f"SELECT {redacted_columns(table) if redactor else '*'} FROM {rows}")

    def of_chosen(table: Table, rows: str) -> str:
        return shown(table, f"{rows} JOIN {chosen} USING (place, case_id, trial)")

    cases = read_cases(space, shown(CASES, f"{dataset} SEMI JOIN {ids} USING (case_id)"))
    outputs = _outputs(
        space,
        of_chosen(OUTPUTS, _of_all(space, OUTPUTS, [run.run.key for run in runs])),
        of_chosen(GRADES, grades),
        of_chosen(STEPS, _of_all(space, STEPS, [run.key for run in runs])),
        silent,
    )
    label = redactor.label if redactor else str
    return counts, [
        ShownCase(
            row["case_id"],
            names[row["kind"]],
            row["category"] and label(row["category"]),
            cases[id := label(row["case_id"])],
            [outputs[id, place] for place in range(len(runs))],
        )
        for row in first
    ]


def _of_all(space: Workspace, table: Table, keys: list[dict[str, str]]) -> str:
    """The rows of every run, each with its run's `place`."""
    parts = [
        f"SELECT {place:d} AS place, * FROM {stored_rows(space, table, **key)}"
        for place, key in enumerate(keys)
        if not place or space.store.keys(table, **key)
    ]
    return f"({' UNION ALL '.join(parts)})"


def _outputs(space: Workspace, outputs: str, grades: str, steps: str, silent: list[str]) -> dict[tuple[str, int], Row]:
    # Long values are cut in SQL, so that they never reach Python's memory.
    rows = space.rows(
        f"""
        WITH found AS (
            SELECT place, case_id,
                   min_by({{'check': check_name, 'reason': left(reason, 601)}}, check_name, {_MOST_FINDINGS}) AS findings
            FROM {grades} WHERE outcome IN ('fail', 'uncertain', 'error') AND NOT list_contains($silent::TEXT[], check_name)
            GROUP BY ALL
        ),
        taken AS (
            SELECT place, case_id, count(*) AS step_count,
                   min_by(struct_pack(turn, step, role, {_CUT_STEP}), position, {_MOST_STEPS}) AS steps
            FROM {steps} GROUP BY ALL
        )
        SELECT place, case_id, trial, ending AS outcome, status, reused_from, left(error, {MAX_CHARACTERS + 1}) AS error,
               left(parts.rest, {MAX_CHARACTERS}) AS text, greatest(length(parts.rest) - {MAX_CHARACTERS}, 0) AS cut,
               left(parts.thinking, {MAX_CHARACTERS + 1}) AS thinking, coalesce(findings, []) AS findings, steps, step_count
        FROM (SELECT *, {thinking_apart(space, outputs)} AS parts FROM {outputs})
        LEFT JOIN found USING (place, case_id) LEFT JOIN taken USING (place, case_id)
        """,
        silent=silent,
    )
    return {(row["case_id"], row["place"]): row for row in rows}
