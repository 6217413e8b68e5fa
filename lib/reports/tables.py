"""The stored rows of the one or two graded runs that a page shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from ...schemas.results import Comparison
from ...schemas.tables.comparisons import CHANGES
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import GRADES, OUTPUTS, STEPS
from ...schemas.tables.table import Table
from ...store.relations import Relation
from ...store.runs import grading_settings, load_plan
from ...store.workspace import Workspace, sql_beside, sql_text
from ..redaction.redactor import Redactor
from .figures import sides
from .redacting import define_redaction, redacted_columns
from .stages import group_checks


class Side(NamedTuple):
    run_id: str
    system: str
    trials: int


@dataclass(frozen=True)
class Shown:
    """A run, perhaps beside a baseline, under one grading. Only a comparison has a verdict."""

    suite: str
    sides: dict[str, Side]
    dataset_version: str
    grader_version: str
    comparison: Comparison | None = None

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        now = comparison.candidate
        runs = {side: Side(run.run_id, run.system, run.trials) for side, run in sides(comparison).items()}
        return cls(comparison.suite, runs, now.dataset_version, now.grader_version, comparison)

    @property
    def run_id(self) -> str:
        return self.sides["candidate"].run_id

    @property
    def id(self) -> str:
        """What `passline show` takes."""
        return self.comparison.comparison_id if self.comparison else self.run_id


def sql_list(texts: list[str]) -> str:
    return f"[{', '.join(map(sql_text, texts))}]::TEXT[]"


class Tables:
    """Makes the views `cases`, `outputs`, `grades`, `steps` and `changes`, redacted, and `stored_…` as they are."""

    def __init__(self, space: Workspace, shown: Shown, redactor: Redactor | None = None) -> None:
        self.space, self.shown, self.redactor = space, shown, redactor
        if redactor:
            define_redaction(space, redactor)
        # A run keeps the suite that it was made under, which may since have been renamed.
        self.plans = {side: load_plan(space.store, run.run_id, shown.suite) for side, run in shown.sides.items()}
        runs = list({plan.run_id: plan.key for plan in self.plans.values()}.values())
        grading = {"dataset_version": shown.dataset_version, "grader_version": shown.grader_version}
        self._attach(CASES, [{"dataset_version": shown.dataset_version}])
        self._attach(CHANGES, [{"suite": shown.suite, "comparison_id": shown.id}])
        self._attach(OUTPUTS, runs)
        self._attach(GRADES, [run | grading for run in runs])
        self.has_steps = any(space.store.keys(STEPS, **run, **grading) for run in runs)
        if self.has_steps:
            self._attach(STEPS, [run | grading for run in runs])
        settings = grading_settings(space.store, **self.plans["candidate"].key, **grading)
        self.checks: list[dict[str, Any]] = settings["checks"]
        self.critical_checks: list[str] = [check["name"] for check in self.checks if check.get("critical")]
        self.stages = group_checks(self.checks)
        self.silent_checks: list[str] = (
            shown.comparison.candidate.silent_checks if shown.comparison else settings.get("silent_checks", [])
        )
        self.is_silent = f"check_name IN {sql_list(self.silent_checks)}" if self.silent_checks else "false"
        self.outcome = f"outcome_of(check_name, outcome, {self.is_silent})"
        """An aggregate over `grades`."""

    @cached_property
    def ids(self) -> Relation:
        """Each `case_id` as it is stored, beside its `shown_id`."""
        if not self.redactor:
            return "(SELECT case_id, case_id AS shown_id FROM stored_cases)"
        self.space.run("CREATE TEMP TABLE ids AS SELECT case_id, redact_label(case_id) AS shown_id FROM stored_cases")
        return "ids"

    def only(self, table: Table, stored_ids: Relation) -> Relation:
        """The rows of some cases as they may be shown. Redaction is slow, so it comes after the choice."""
        return f"(SELECT {self._columns(table)} FROM stored_{table.name} SEMI JOIN {stored_ids} USING (case_id))"

    def results(self, grades: Relation, cases: Relation, side: str = "candidate") -> Relation:
        """A row a case, with the columns of results.sql."""
        stages = (f"WHEN check_name IN {sql_list(names)} THEN {n}" for n, names in enumerate(self.stages.values(), 1))
        query = sql_beside(__file__, "results").format(
            grades=grades,
            cases=cases,
            run_id=sql_text(self.shown.sides[side].run_id),
            is_silent=self.is_silent,
            stage_number=f"CASE {' '.join(stages)} END",
            stages=sql_list([stage.name for stage in self.stages]),
            critical_checks=sql_list(self.critical_checks),
        )
        return f"(\n{query}\n)"

    def _columns(self, table: Table) -> str:
        return redacted_columns(table) if self.redactor else "*"

    def _attach(self, table: Table, partitions: list[dict[str, str]]) -> None:
        parts = []
        for number, partition in enumerate(partitions):
            self.space.attach(f"{table.name}_{number}", table, **partition)
            columns = ", ".join(f"{sql_text(value)} AS {name}" for name, value in partition.items())
            parts.append(f"SELECT {columns}, * FROM {table.name}_{number}")
        self.space.run(f"""
            CREATE TEMP VIEW stored_{table.name} AS {" UNION ALL ".join(parts)};
            CREATE TEMP VIEW {table.name} AS SELECT {self._columns(table)} FROM stored_{table.name}
        """)
