"""The stored rows behind a comparison, and the SQL that reads them."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...schemas.results import Comparison
from ...schemas.tables.comparisons import CHANGES
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import GRADES, GRADINGS, OUTPUTS, STEPS
from ...schemas.tables.table import Table
from ...store.holdout import may_show_sql
from ...store.runs import load_plan
from ...store.workspace import Workspace, sql_text
from ..display.templates import compiled_cache
from ..redaction.redactor import Redactor
from .figures import sides
from .redacting import define_redaction, redacted_columns
from .stages import group_checks


def _literal(value: str | list[str]) -> str:
    return sql_text(value) if isinstance(value, str) else f"({', '.join(map(sql_text, value))})"


_QUERIES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("queries")),
    bytecode_cache=compiled_cache(__file__),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_QUERIES.filters["sql"] = _literal


class Records:
    """The analysts' views do not hold a comparison until it is published, which is after its reports are written.

    These views have the same names and columns, so a query that the page shows also runs here.
    """

    def __init__(self, space: Workspace, comparison: Comparison, redactor: Redactor | None = None) -> None:
        self.space, self.comparison, self._redactor = space, comparison, redactor
        if redactor:
            define_redaction(space, redactor)
        now = comparison.candidate
        self.may_show = may_show_sql(comparison.revealed)
        is_silent = f"check_name IN {_literal(now.silent_checks)}" if now.silent_checks else "false"
        self.outcome = f"outcome_of(check_name, outcome, {is_silent})"
        """An aggregate over `grades`."""
        # A run keeps the suite that it was made under, which may since have been renamed.
        keys = {
            run.run_id: load_plan(space.store, run.run_id, comparison.suite).key for run in sides(comparison).values()
        }
        runs = list(keys.values())
        grading = {"dataset_version": now.dataset_version, "grader_version": now.grader_version}
        self._attach(CASES, [{"dataset_version": now.dataset_version}])
        self._attach(CHANGES, [{"suite": comparison.suite, "comparison_id": comparison.comparison_id}])
        self._attach(OUTPUTS, runs)
        self._attach(GRADES, [run | grading for run in runs])
        self.has_steps = any(space.store.keys(STEPS, **run, **grading) for run in runs)
        if self.has_steps:
            self._attach(STEPS, [run | grading for run in runs])
        marker = space.store.read_rows(GRADINGS, **keys[now.run_id], **grading)[0]
        self.checks: list[dict[str, Any]] = json.loads(marker["settings"])["checks"]
        self.stages = group_checks(self.checks)

    def query(self, name: str, **values: Any) -> str:
        """A file of queries/, ready for `passline sql`."""
        comparison = self.comparison
        return (
            _QUERIES.get_template(f"{name}.sql.j2")
            .render(
                id=comparison.comparison_id,
                sides=sides(comparison),
                dataset=comparison.candidate.dataset_version,
                grader=comparison.candidate.grader_version,
                may_show=self.may_show,
                outcome=self.outcome,
                stages=self.stages,
                **values,
            )
            .strip()
        )

    def _attach(self, table: Table, partitions: list[dict[str, str]]) -> None:
        parts, stored = [], redacted_columns(table) if self._redactor else "*"
        for number, partition in enumerate(partitions):
            self.space.attach(f"{table.name}_{number}", table, **partition)
            columns = ", ".join(f"{sql_text(value)} AS {name}" for name, value in partition.items())
            parts.append(f"SELECT {columns}, {stored} FROM {table.name}_{number}")
        self.space.run(f"CREATE TEMP VIEW {table.name} AS {' UNION ALL '.join(parts)}")
