"""The part of a case's transcripts that the page shows."""

from dataclasses import dataclass

import pyarrow as pa

from ...schemas.tables.runs import STEPS
from ...store.relations import Relation, over
from ..display.transcripts import Row, Step, lined_up, parting
from .room import Room
from .tables import Tables

_CUT = ", ".join(f"left({name}, $characters + 1) AS {name}" for name in ("text", "name", "arguments", "result"))
_STEPS = f"""
    SELECT case_id, position, turn, step, role, {_CUT}, count(*) OVER (PARTITION BY case_id) AS length,
           {{text: hash(steps.text), arguments: hash(steps.arguments), result: hash(steps.result)}} AS whole
    FROM shown_steps AS steps SEMI JOIN shown_trials USING (case_id, trial) WHERE run_id = $run
    QUALIFY position <= $steps
"""


@dataclass(frozen=True)
class Excerpt:
    earlier: list[Row]
    """Folded away."""
    rows: list[Row]
    parts_at: Row | None
    left_out: int


def read_steps(
    tables: Tables, stored_ids: Relation, run_id: str, trials: dict[str, int], room: Room
) -> dict[str, list[Step]]:
    """By case, for one trial of each."""
    steps: dict[str, list[Step]] = {}
    if tables.has_steps and trials:
        tables.space.attach_rows("shown_trials", pa.table({"case_id": list(trials), "trial": list(trials.values())}))
        query = over(_STEPS, shown_steps=tables.only(STEPS, stored_ids)) + " ORDER BY position"
        for step in tables.space.rows(query, run=run_id, steps=room.steps, characters=room.step_characters):
            steps.setdefault(step["case_id"], []).append(step)
    return steps


def excerpt(before: list[Step], now: list[Step], room: Room) -> Excerpt:
    rows = lined_up(before, now)
    index = parting(rows) if before and now else None
    # The row before shows what the two were answering.
    start = max((index or 0) - 1, 0)
    earlier, shown = rows[max(start - room.rows, 0) : start], rows[start : start + room.rows]
    unread = max(steps[0]["length"] - len(steps) for steps in (before, now) if steps)
    return Excerpt(
        earlier, shown, None if index is None else rows[index], len(rows) - len(earlier) - len(shown) + unread
    )
