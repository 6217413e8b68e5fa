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


def read_subjects(space: Workspace, layout: OutputLayout, outputs: Relation, cases: Relation, readers: str) -> Subjects:
    """Only the columns and macros that the SQL in `readers` names are made."""
    has_phrases = any(layout.phrases.model_dump().values())
    # Phrases are costly to plan, even where there are none.
    steps = ["parts", "phrases" if has_phrases else "no_phrases", "subject"]
    query = "WITH " + ",\n".join(f"read_{step} AS NOT MATERIALIZED (\n{check_sql(step)})" for step in steps)
    query = query.replace("read_no_phrases", "read_phrases")
    define_matching(space, query + readers)
    columns = "|".join(sorted(names_in(readers) | {"status"}))
    whole = new_table(
        space,
        "subjects",
        over(
            f"{query}\nSELECT row_number() OVER () AS row_key, COLUMNS('^({columns})$') FROM read_subject",
            outputs=outputs,
            cases=cases,
        ),
        **_parameters(layout),
    )
    skipped, graded = new_name("skipped"), new_name("subject")
    space.run(f"""
        CREATE TEMP TABLE {skipped} AS
        SELECT row_key, 'the call failed' AS why, 'call_failed' AS why_cause FROM {whole} WHERE status <> 'ok';
        CREATE TEMP VIEW {graded} AS FROM {whole} ANTI JOIN {skipped} USING (row_key)
    """)
    return Subjects(space, cases, whole, skipped, graded)


def _parameters(layout: OutputLayout) -> dict[str, Any]:
    parameters = layout.model_dump()
    parameters |= {f"{behavior}_phrases": phrases for behavior, phrases in parameters["phrases"].items()}
    for part in ("citations", "retrieved"):
        parameters[part], _, inside = parameters[part].partition("[*]")
        parameters[f"{part}_item"] = f"${inside or '.id'}"
    keys = "|".join(
        re.escape(str(step)) for part in ("abstain", "behavior") for step in path_steps(parameters[part])[-1:]
    )
    # An output that opens as a JSON object does, or has the field that tells what the system did somewhere inside it.
    garbled = rf"""(?s)^\s*(?:```\w*\s*)?\{{\s*["']|\{{.*"(?:{keys})"\s*:"""
    return parameters | {"garbled": garbled}
