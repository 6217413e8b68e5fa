"""What `run` returns."""

from collections.abc import Iterator
from pathlib import Path
from warnings import warn

import pyarrow as pa
from jinja2 import Environment, StrictUndefined

from ..lib.display.addresses import workbench_link
from ..lib.display.text import one_line
from ..lib.display.wording import fraction
from ..lib.gates.verdicts import subject_of, worst_first
from ..lib.redaction.redactor import Redactor
from ..lib.reports.records import Records
from ..schemas.privacy import Redaction
from ..schemas.results import Comparison
from ..schemas.values import Verdict
from ..store.store import Store
from ..store.workspace import Workspace

_CASES_NAMED = 5
_ROWS_SHOWN = 20


class Result:
    """It is true only where the verdict is `pass`."""

    def __init__(self, comparison: Comparison, store: Store, redact: Redaction | None) -> None:
        self.comparison = comparison
        self._store, self._redact = store, redact

    @property
    def verdict(self) -> Verdict:
        return self.comparison.verdict

    @property
    def run_id(self) -> str:
        """The candidate's, to pass as a later `baseline` or `failed`."""
        return self.comparison.candidate.run_id

    def assert_passed(self) -> None:
        """Raises an AssertionError that names the gates and the first cases, also where the verdict is inconclusive."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError("\n".join(self._explained()))
        for warning in self.comparison.warnings:
            warn(one_line(warning), stacklevel=2)

    def table(self) -> pa.Table:
        """A row a case, those that changed for the worse first. Held-out cases are left out unless revealed."""
        return self._rows(None)

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __repr__(self) -> str:
        return f"<Result {self._headline()}>"

    def _repr_html_(self) -> str:
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        environment.filters["line"] = one_line
        return environment.from_string(Path(__file__).with_name("result.html.j2").read_text("utf-8")).render(
            headline=self._headline(),
            comparison=self.comparison,
            gates=worst_first(self.comparison.gates),
            rows=self._rows(_ROWS_SHOWN).to_pylist(),
        )

    def _rows(self, limit: int | None) -> pa.Table:
        with Workspace(self._store) as space:
            records = Records(space, self.comparison, self._redact and Redactor(self._redact))
            return space.db.sql(records.query("table", limit=limit)).to_arrow_table()

    def _headline(self) -> str:
        now = self.comparison.candidate
        return f"{self.verdict.upper()} {one_line(subject_of(self.comparison))}; {fraction(now.passed, now.cases)} of cases pass"

    def _explained(self) -> Iterator[str]:
        comparison = self.comparison
        yield self._headline()
        for gate in worst_first(gate for gate in comparison.gates if gate.verdict != "pass"):
            yield f"  {gate.verdict} {gate.name}: {one_line(gate.reason)}"
        lists = (comparison.regressions, comparison.unresolved, comparison.failures, comparison.undecided)
        cases = {case.id: case for listed in lists for case in listed.cases[:_CASES_NAMED]}
        for case in list(cases.values())[:_CASES_NAMED]:
            reasons = (f"{each.check}: {one_line(each.reason or 'failed', 200)}" for each in case.findings)
            yield f"  case {one_line(case.id)}: {'; '.join(reasons)}"
        yield f"Report: {comparison.report}"
        if link := workbench_link("comparisons", comparison.comparison_id):
            yield f"Workbench: {link}"
