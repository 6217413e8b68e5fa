"""A suite's checks, as the SQL that runs them.

A check's file selects from `subject` and gives `row_key`, `outcome`, `score`, `reason`, `expected` and `actual`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from ...schemas.checks import Check, Regex
from ...schemas.errors import InputError
from ...schemas.layout import PARTS, OutputLayout, Part
from ...schemas.suite import Suite
from ...schemas.values import digest, path_steps
from ...store.workspace import OFFLINE, Workspace, sql_beside
from ..display.progress import progress
from ..judges.judge import Judge, judge_sql, judges_of
from ..judges.verdicts import make_inputs, make_settled, make_verdicts
from ..matching.macros import MACROS, define_matching
from .own_query import COLUMNS, OwnQuery

if TYPE_CHECKING:
    from .json_schemas import Schema


_sql = partial(sql_beside, __file__)


class Grader:
    """Making one refuses a check whose file, pattern or schema is broken."""

    def __init__(self, suite: Suite) -> None:
        self._layout = suite.output
        self._checks = suite.checks
        self._own_queries = {check.name: OwnQuery(check) for check in suite.checks if check.type == "sql"}
        self._schemas = {check.name: _schema(check) for check in suite.checks if check.type == "json_schema"}
        for check in suite.checks:
            if check.type == "regex":
                _compile(check)
        # A file counts by its text and not by its path, which differs between checkouts.
        sources = {name: {"source": source.text} for name, source in (self._own_queries | self._schemas).items()}
        self.judges = judges_of(suite)
        for name, judge in self.judges.items():
            sources[name] = {"rubric_version": judge.rubric_version, "judge_version": judge.version}
        by_content = {"file", "schema", "rubric"}
        checks = [check.model_dump(exclude=by_content) | sources.get(check.name, {}) for check in suite.checks]
        self.settings = {"output": suite.output.model_dump(), "checks": checks}
        shared = [MACROS, *map(_sql, ("phrases", "subject", "call"))]
        shared += [_sql("to_judge"), judge_sql("inputs"), judge_sql("verdicts")] if self.judges else []
        self.version = digest([self.settings, shared, [_query(check) for check in suite.checks]])

    def grades(
        self,
        space: Workspace,
        system: str = "",
        ask: Callable[[Judge], None] | None = None,
    ) -> Iterator[pa.RecordBatch]:
        """Rows of the `grades` table for the view `outputs`, on the labels in the view `cases`.

        A judge's replies are read from the store, after `ask` has had the chance to answer the table `judge_inputs`.
        """
        self.read_outputs(space)
        structures = [check for check in self._checks if check.type == "structure"]
        with progress("Grading", len(self._checks)) as report:
            yield from space.batches(_sql("call"))
            yield from self._structure_grades(space, structures)
            others = [check for check in self._checks if check.type != "structure"]
            for done, check in enumerate(others, len(structures)):
                report(done)
                parameters = self._parameters(check)
                if check.type == "sql":
                    parameters |= self._own_queries[check.name].run(space)
                elif judge := self.judges.get(check.name):
                    self._make_inputs(space, judge, system)
                    if ask:
                        ask(judge)
                    make_verdicts(space, judge.version)
                    make_settled(space, judge.rubric_version)
                    parameters["sources"] = judge.rubric.sources
                yield from space.batches(_query(check), **parameters)

    def judge_inputs(self, space: Workspace, system: str) -> Iterator[pa.RecordBatch]:
        """Rows of the `judge_inputs` table: all that `grades` will want a judge's reply to."""
        self.read_outputs(space)
        for _ in self._structure_grades(space, [check for check in self._checks if check.type == "structure"]):
            pass  # an output of the wrong shape is skipped, and not worth a call
        for judge in self.judges.values():
            self._make_inputs(space, judge, system)
            yield from space.batches("FROM judge_inputs")

    def _make_inputs(self, space: Workspace, judge: Judge, system: str) -> None:
        space.run(_sql("to_judge"), retrieved=self._layout.retrieved.partition("[*]")[0], sources=judge.rubric.sources)
        make_inputs(space, judge, system)

    def _define_functions(self, space: Workspace) -> None:
        def schema_problem(check_name: str, value: str) -> str:
            return self._schemas[check_name].problem(value)

        define: Any = space.db.create_function
        define("schema_problem", schema_problem, ["VARCHAR", "VARCHAR"], "VARCHAR")
        define_matching(space)

    def read_outputs(self, space: Workspace, columns: Iterable[str] = ()) -> None:
        """Make the table `subjects`, and the view `subject` of those that are not `skipped`.

        They have `columns`, and whichever others the checks name.
        """
        self._define_functions(space)
        queries = "\n".join([_sql("call"), _sql("grade"), *map(_query, self._checks)])
        queries += _sql("to_judge") if self.judges else ""
        named = {*columns, *re.findall(r"(?<![$'\w])\w+", re.sub(r"--.*|'[^']*'", "", queries))}
        named |= {*COLUMNS.names} if self._own_queries else set()
        space.run(_sql("phrases"), **self._layout.phrases.model_dump())
        space.run(
            f"""
            CREATE TEMP TABLE subjects AS
            SELECT row_number() OVER () AS row_key, COLUMNS('^({"|".join(sorted(named))})$') FROM (\n{_sql("subject")})
            """,
            **_layout_parameters(self._layout),
        )
        space.run("""
            CREATE TEMP TABLE skipped AS SELECT row_key, 'the call failed' AS why FROM subjects WHERE status <> 'ok';
            CREATE TEMP VIEW subject AS FROM subjects ANTI JOIN skipped USING (row_key)
        """)

    def _structure_grades(self, space: Workspace, checks: list[Any]) -> Iterator[pa.RecordBatch]:
        """An output of the wrong shape fails here alone, and the later checks skip it."""
        if not checks:
            return
        for number, check in enumerate(checks):
            target = "INSERT INTO shapes" if number else "CREATE TEMP TABLE shapes AS"
            space.run(f"{target} {_query(check)}", **self._parameters(check))
        yield from space.batches("FROM shapes")
        space.run("""
            INSERT INTO skipped
            SELECT row_key, 'the output failed ' || min(check_name) FROM shapes WHERE outcome = 'fail' GROUP BY row_key;
            DROP TABLE shapes
        """)

    def _parameters(self, check: Check) -> dict[str, Any]:
        return check.parameters() | {
            "check_name": check.name,
            "minimum": getattr(check, "min", None),
            "parts_read": _bits(check.reads),
            "parts_with_own_path": _bits(part for part in check.reads if self._layout.moved(part)),
            "paths": [getattr(self._layout, part) for part in PARTS],
        }


def _query(check: Check) -> str:
    found = _sql(f"checks/{check.type}")
    if check.frame:
        found = _sql(check.frame).replace("{check}", found)
    return f"WITH found AS (\n{found})\n{_sql('grade')}"


def _bits(parts: Iterable[Part]) -> int:
    """As in the column `lacking`."""
    return sum(1 << PARTS.index(part) for part in parts)


def _layout_parameters(layout: OutputLayout) -> dict[str, Any]:
    parameters = layout.model_dump()
    for part in ("citations", "retrieved"):
        parameters[part], _, inside = parameters[part].partition("[*]")
        parameters[f"{part}_item"] = f"${inside or '.id'}"
    keys = "|".join(
        re.escape(str(step)) for part in ("abstain", "behavior") for step in path_steps(parameters[part])[-1:]
    )
    # An output that opens as a JSON object does, or has the field that tells what the system did somewhere inside it.
    garbled = rf"""(?s)^\s*(?:```\w*\s*)?\{{\s*["']|\{{.*"(?:{keys})"\s*:"""
    return parameters | {"has_phrases": any(parameters["phrases"].values()), "garbled": garbled}


def _schema(check: Any) -> "Schema":
    from .json_schemas import Schema  # jsonschema is slow to import

    return Schema(check)


def _compile(check: Regex) -> None:
    try:
        with duckdb.connect(config=OFFLINE) as db:
            db.execute("SELECT regexp_matches('', ?)", [check.pattern])
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0].removeprefix("Invalid Input Error: ")
        raise InputError(
            f"The pattern of the check '{check.name}' is not valid ({cause}); "
            "write it for RE2, which has no look-around and no back-references"
        ) from error
