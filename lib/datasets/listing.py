"""Lists of cases in which the held-out ones count but do not show."""

from typing import Any

from ...schemas.dataset_reports import LISTED_CASES, Listed
from ...store.holdout import may_show_sql, record_reveal
from ...store.workspace import Workspace

IF_HELD_OUT = f"CREATE MACRO if_held_out(case_id, split) AS if(NOT ({may_show_sql()}), [case_id], [])"
"""What a query makes its `held_out_ids` with."""


def listed(space: Workspace, found: str, reveal_in: str | None, **parameters: Any) -> Listed:
    """`found` has an `id`, `held_out_ids` with the held-out cases that a row gives away, and any other columns.

    With `reveal_in`, a suite's name, those rows show too, and that suite's record says so.
    """
    space.run(f"CREATE OR REPLACE TEMP TABLE found AS {found}", **parameters)
    count, held_out = space.run("SELECT count(*), count(*) FILTER (len(held_out_ids) > 0) FROM found")[0]
    shown = "true" if reveal_in else "len(held_out_ids) = 0"
    cases = space.rows(f"FROM found WHERE {shown} ORDER BY id LIMIT {LISTED_CASES}")
    seen = {case_id for case in cases for case_id in case.pop("held_out_ids")}
    if reveal_in:
        record_reveal(space.store, reveal_in, sorted(seen))
    return Listed(count=count, held_out=held_out, cases=cases)
