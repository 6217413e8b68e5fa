"""The part of a case's transcripts that the page shows."""

from dataclasses import dataclass

import pyarrow as pa

from ..display.transcripts import Row, Step, lined_up, parting
from .records import Records

MAX_STEP_CHARACTERS = 600
_MAX_STEPS = 200
_ROWS_AROUND = 30

_CUT = ", ".join(
    f"left({name}, {MAX_STEP_CHARACTERS + 1}) AS {name}" for name in ("text", "name", "arguments", "result")
)
_STEPS = f"""
    SELECT case_id, turn, step, role, {_CUT}, count(*) OVER (PARTITION BY case_id) AS length,
           {{text: hash(steps.text), arguments: hash(steps.arguments), result: hash(steps.result)}} AS whole
    FROM steps SEMI JOIN shown_trials USING (case_id, trial) WHERE run_id = $run
    QUALIFY position <= {_MAX_STEPS} ORDER BY case_id, position
"""


@dataclass(frozen=True)
class Excerpt:
    earlier: list[Row]
    """Folded away."""
    rows: list[Row]
    parts_at: Row | None
    left_out: int


def read_steps(records: Records, run_id: str, trials: dict[str, int]) -> dict[str, list[Step]]:
    """By case, for one trial of each."""
    steps: dict[str, list[Step]] = {}
    if records.has_steps and trials:
        records.space.attach_rows("shown_trials", pa.table({"case_id": list(trials), "trial": list(trials.values())}))
        for step in records.space.rows(_STEPS, run=run_id):
            steps.setdefault(step["case_id"], []).append(step)
    return steps


def excerpt(before: list[Step], now: list[Step]) -> Excerpt:
    rows = lined_up(before, now)
    index = parting(rows) if before and now else None
    # The row before shows what the two were answering.
    start = max((index or 0) - 1, 0)
    earlier, shown = rows[max(start - _ROWS_AROUND, 0) : start], rows[start : start + _ROWS_AROUND]
    unread = max(steps[0]["length"] - len(steps) for steps in (before, now) if steps)
    return Excerpt(
        earlier, shown, None if index is None else rows[index], len(rows) - len(earlier) - len(shown) + unread
    )
