"""Choosing the cases to ask again, and reading their answers."""

from ...schemas.gates import RegressionsGate
from ...schemas.tables.comparisons import COMPARISONS
from ...schemas.tables.runs import EXTRA_RUNS
from ..statistics.exact import Counts
from .history import History, load_records
from .rounds import Answers, Known, Round, Yardstick, open_round
from .tables import Pair, Scope

_MAY_BE_EXCUSED = "outcome = 'fail' AND NOT fails_critically AND baseline_known_trials > 0"


def choose_suspects(pair: Pair, gate: RegressionsGate, history: History | None) -> Round:
    assert pair.baseline
    candidate, baseline = pair.candidate.graded.run, pair.baseline.graded.run
    known = _known_cases(pair, history)

    def opened(yardstick: Yardstick) -> Round:
        return open_round((candidate.run_id, baseline.run_id), gate, yardstick, baseline.trials, known)

    if history:
        return opened("history")
    if not candidate.was_run_beside(baseline) or baseline.system_type == "recorded":
        return opened("stored")
    round = opened("fresh")
    # A stored baseline's address may serve the candidate by now, and a verdict makes a fresh one stored.
    step = round.next_step()
    lacks_trials = step and not pair.space.store.keys(EXTRA_RUNS, suite=baseline.suite, run_id=step.run_id("baseline"))
    return opened("stored") if lacks_trials and _was_compared(pair) else round


def read_answers(scope: Scope) -> dict[str, Answers]:
    rows = scope.space.run(
        f"SELECT case_id, passes, trials, undecided_trials, failed_calls FROM {scope.candidate.cases}"
    )
    return {case_id: Answers(*counts) for case_id, *counts in rows}


def _known_cases(pair: Pair, history: History | None) -> list[Known]:
    counts = "case_id, outcome = 'fail', baseline_passes, baseline_known_trials, passes, trials"
    if not history:
        rows = pair.space.run(f"SELECT {counts} FROM {pair.compared} WHERE {_MAY_BE_EXCUSED}")
        return [Known(row[0], row[1], Counts(*row[2:])) for row in rows]
    rows = pair.space.run(f"""
        SELECT {counts}, record_passes, record_trials
        FROM {pair.compared} JOIN {load_records(pair, history).records} USING (case_id)
        WHERE ({_MAY_BE_EXCUSED}) OR (outcome = 'pass' AND 2 * record_passes < record_trials)
    """)
    # Further trials of a case that the baseline failed at first stopped when it looked well, so they are no fair sample.
    return [
        Known(row[0], row[1], Counts(*row[2:6]), row[6:], history.repeats.get(row[0], (0, 0)) if row[2] else (0, 0))
        for row in rows
    ]


def _was_compared(pair: Pair) -> bool:
    pair.space.attach("earlier", COMPARISONS, suite=pair.suite.name)
    compared = "SELECT count(*) > 0 FROM earlier WHERE candidate_run_id = $id"
    return pair.space.value(compared, id=pair.candidate.graded.run.run_id)
