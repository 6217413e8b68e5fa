"""The second half of every comparison: grade, confirm, compare, publish."""

from ..lib.suites.loading import SuiteFile
from ..schemas.errors import RunStopped
from ..schemas.plans import GradedRun, Round, RunPlan
from ..schemas.results import Comparison
from ..store.runs import is_finished
from ..store.store import Store
from ..tasks.calling.task import call_again, plan_again
from ..tasks.comparing.task import compare_runs, find_suspects
from ..tasks.publishing.task import publish
from ..tasks.publishing.trends import update_trends
from ._judging import grade_runs


def reach_verdict(
    store: Store,
    file: SuiteFile,
    candidate: RunPlan,
    baseline: RunPlan | None,
    dataset_version: str,
    out: str | None,
    reveal: bool,
    may_call: bool,
    accept_changes: str | None = None,
) -> Comparison:
    suite = file.suite
    graded, graded_baseline = grade_runs(store, suite, candidate, baseline, dataset_version)
    round = None
    if graded_baseline and suite.gates.regressions and suite.gates.regressions.confirm:
        round = _confirm(store, file, graded, graded_baseline, suite.gates.regressions.confirm, may_call)
    comparison = publish(store, compare_runs(store, suite, graded, graded_baseline, round, reveal), out, suite.redact)
    update_trends(store, comparison, candidate, baseline)
    return comparison


def _confirm(
    store: Store, file: SuiteFile, candidate: GradedRun, baseline: GradedRun, trials: int, may_call: bool
) -> Round:
    """Ask again about the suspects, or reuse the answers from when this same pair was compared before."""
    round = find_suspects(store, file.suite, candidate, baseline)
    if not round.suspects:
        return round
    if candidate.run.system_type == "recorded":
        return round.model_copy(update={"obstacle": "a recorded candidate cannot be asked again"})
    sides = {"candidate": candidate} | ({"baseline": baseline} if round.asks_baseline else {})
    fresh = {}
    for side, graded in sides.items():
        plan = plan_again(graded, round, side, trials)
        if not is_finished(store, plan):
            if not may_call:
                return round.model_copy(update={"obstacle": "compare makes no calls; use run to confirm them"})
            try:
                call_again(store, file, graded.run, plan)
            except RunStopped as error:
                return round.model_copy(
                    update={"obstacle": f"{error}; passline resume {candidate.run.run_id} tries again"}
                )
        fresh[side] = grade_runs(store, file.suite, plan, None, graded.dataset_version)[0]
    return round.model_copy(update=fresh)
