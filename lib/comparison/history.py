"""Each case's record over the earlier runs that count as the baseline's trials."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ...schemas.plans import GradedRun
from ...schemas.tables.comparisons import CHANGES
from .allowances import allowances_of
from .tables import Pair, Side


class Night(NamedTuple):
    graded: GradedRun
    comparison_id: str | None
    """The comparison that gave it its verdict."""
    was_accepted: bool
    """Whether it is or has been a baseline."""


@dataclass(frozen=True)
class History:
    nights: list[Night]
    """Oldest first, the baseline among them."""
    repeats: dict[str, tuple[int, int]]
    """By case: the passes and trials of the baseline when it was a candidate, and a new pass was asked again."""


class Records(NamedTuple):
    """The names of two tables."""

    nights: str
    """A row a case and run. `counted_passes` and `counted_trials` leave out what the suite allows to drop."""
    records: str
    """A row a case: `record_passes` and `record_trials`, `runs_passed` and `runs`."""
    last: int
    """The candidate's number among the nights."""


def load_records(pair: Pair, history: History) -> Records:
    space, last = pair.space, len(history.nights)
    space.run("""
        CREATE TEMP TABLE nights (
            case_id VARCHAR, night INTEGER, passes INTEGER, trials INTEGER, counted_passes INTEGER, counted_trials INTEGER
        );
        CREATE TEMP TABLE broke (case_id VARCHAR, night INTEGER, was_accepted BOOLEAN)
    """)
    for number, night in enumerate(history.nights):
        _add(pair, pair.load("night", night.graded), number)
        if night.comparison_id:
            space.attach("night_changes", CHANGES, suite=pair.suite.name, comparison_id=night.comparison_id)
            regressed = "SELECT case_id, $night, $accepted FROM night_changes WHERE change = 'regression'"
            space.run(f"INSERT INTO broke {regressed}", night=number, accepted=night.was_accepted)
    _add(pair, pair.candidate, last)
    # A regression that `max` let through must not teach that the case is flaky. One that was promoted starts a new record.
    space.run(f"""
        DELETE FROM nights USING broke
        WHERE nights.case_id = broke.case_id AND if(was_accepted, nights.night < broke.night, nights.night = broke.night);
        CREATE TEMP TABLE records AS
        SELECT case_id, sum(passes)::INTEGER AS record_passes, sum(trials)::INTEGER AS record_trials,
               count(*) FILTER (passes = trials) AS runs_passed, count(*) AS runs
        FROM nights WHERE night < {last:d} GROUP BY case_id
    """)
    return Records("nights", "records", last)


def history_tables(pair: Pair, records: Records, left_out: str) -> tuple[list[str], Any, Any]:
    """The ids, passes and trials of the cases that both passed and failed, as `statistics.nights` takes them."""
    import numpy as np  # slow to import

    cells = pair.space.db.sql(f"""
        SELECT case_id, dense_rank() OVER (ORDER BY case_id) - 1 AS row, night, counted_passes, counted_trials
        FROM {records.nights} SEMI JOIN (
            SELECT case_id FROM {records.nights} ANTI JOIN ({left_out}) USING (case_id) GROUP BY case_id
            HAVING sum(counted_passes) BETWEEN 1 AND sum(counted_trials) - 1
        ) USING (case_id)
    """).to_arrow_table()
    case_ids = sorted(cells["case_id"].unique().to_pylist())
    passes, trials = np.zeros((2, len(case_ids), records.last + 1), np.int32)
    places = cells["row"].to_numpy(), cells["night"].to_numpy()
    passes[places], trials[places] = cells["counted_passes"].to_numpy(), cells["counted_trials"].to_numpy()
    return case_ids, passes, trials


def _add(pair: Pair, side: Side, night: int) -> None:
    pair.space.run(f"""
        INSERT INTO nights
        SELECT case_id, {night:d}, passes, trials - undecided_trials, coalesce(counted_passes, 0), coalesce(counted_trials, 0)
        FROM {side.cases} SEMI JOIN {pair.labels} USING (case_id) LEFT JOIN (
            SELECT case_id, count(*) FILTER (failed_checks = 0) AS counted_passes, count(*) AS counted_trials
            FROM ({allowances_of(pair).counted_trials(side)}) WHERE failed_checks > 0 OR undecided_checks = 0 GROUP BY case_id
        ) USING (case_id)
        WHERE trials > undecided_trials
    """)
