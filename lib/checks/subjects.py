"""Reading outputs into their parts, beside their cases' labels."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...schemas.layout import OutputLayout
from ...schemas.values import path_steps
from ...store.relations import Relation, new_name, new_table, over
from ...store.workspace import Workspace, sql_beside
from ..matching.macros import define_matching, names_in

check_sql = partial(sql_beside, __file__)


@dataclass(frozen=True)
class Subjects:
    space: Workspace
    cases: Relation
    whole: Relation
    """A row for each output: `row_key`, and columns of subject.sql."""
    skipped: Relation
    """`row_key`, `why` and `why_cause`, of the outputs that a check is not to look at."""
    graded: Relation
    """The others."""
    may_have_thinking: bool


def read_subjects(space: Workspace, layout: OutputLayout, outputs: Relation, cases: Relation, readers: str) -> Subjects:
    """Only the columns and macros that the SQL in `readers` names are made."""
    named = names_in(readers)
    ((has_tags, has_brackets),) = space.run(over(check_sql("survey"), outputs=outputs))
    query = _reading(layout, has_tags, has_brackets and "stated" in named)
    define_matching(space, query + readers)
    columns = "|".join(sorted(named | {"status"}))
    whole = new_table(
        space,
        "subjects",
        over(
            f"{query}\nSELECT row_number() OVER () AS row_key, COLUMNS('^({columns})$') FROM read_markers",
            outputs=outputs,
            cases=cases,
        ),
        **layout_parameters(layout),
    )
    skipped, graded = new_name("skipped"), new_name("subject")
    space.run(f"""
        CREATE TEMP TABLE {skipped} AS
        SELECT row_key, 'the call failed' AS why, 'call_failed' AS why_cause FROM {whole} WHERE status <> 'ok';
        CREATE TEMP VIEW {graded} AS FROM {whole} ANTI JOIN {skipped} USING (row_key)
    """)
    return Subjects(space, cases, whole, skipped, graded, bool(has_tags))


def _reading(layout: OutputLayout, has_tags: bool, may_need_markers: bool) -> str:
    """Each file reads the one before it. Planning costs more than a small run's rows do, so idle parts are left out."""
    steps = {
        "read_parts": "parts",
        "read_phrases": "phrases" if any(layout.phrases.model_dump().values()) else "no_phrases",
        "read_subject": "subject",
        "read_markers": "inline_markers"
        if layout.cites_inline
        else "likely_markers"
        if may_need_markers
        else "no_markers",
    }
    query = "WITH " + ",\n".join(f"{name} AS NOT MATERIALIZED (\n{check_sql(file)})" for name, file in steps.items())
    if has_tags and layout.thinking == "drop":
        return query
    return query.replace("split_thinking(", "unsplit(").replace("surely_said(", "as_it_is(")


def layout_parameters(layout: OutputLayout) -> dict[str, Any]:
    """The `$names` by which SQL reads the suite's `output` settings."""
    parameters = layout.model_dump()
    parameters |= {f"{behavior}_phrases": phrases for behavior, phrases in parameters["phrases"].items()}
    for part in ("citations", "retrieved"):
        parameters[part], _, inside = layout.path_of(part).partition("[*]")
        parameters[f"{part}_item"] = f"${inside or '.id'}"
    keys = "|".join(
        re.escape(str(step)) for part in ("abstain", "behavior") for step in path_steps(parameters[part])[-1:]
    )
    # An output that opens as a JSON object does, or has the field that tells what the system did somewhere inside it.
    garbled = rf"""(?s)^\s*(?:```\w*\s*)?\{{\s*["']|\{{.*"(?:{keys})"\s*:"""
    return parameters | {
        "garbled": garbled,
        "drops_thinking": layout.thinking == "drop",
        "cites_inline": layout.cites_inline,
    }
