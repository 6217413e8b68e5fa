"""The stored rows behind a comparison, and the SQL that its reports show."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...schemas.results import Comparison
from ...store.holdout import may_show_sql
from ...store.workspace import Workspace, sql_text
from ..display.templates import compiled_cache
from ..redaction.redactor import Redactor
from .figures import sides
from .tables import Shown, Tables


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


class Records(Tables):
    """The analysts' views do not hold a comparison until it is published, which is after its reports are written.

    These views have the same names and columns, so a query that the page shows also runs here.
    """

    def __init__(self, space: Workspace, comparison: Comparison, redactor: Redactor | None = None) -> None:
        super().__init__(space, Shown.of(comparison), redactor)
        self.comparison = comparison
        self.may_show = may_show_sql(comparison.revealed)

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
