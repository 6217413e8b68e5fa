"""The second half of every comparison: grade, confirm, compare, publish."""

from ..lib.comparison.earlier import Earlier
from ..lib.comparison.history import History, Night
from ..lib.display.progress import log
from ..lib.suites.loading import SuiteFile
from ..schemas.losses import Acceptance
from ..schemas.plans import GradedRun, RunPlan
from ..schemas.results import Comparison
from ..schemas.suite import Suite
from ..store.holdout import current_user
from ..store.store import Store
from ..tasks.comparing.comparison import Context
from ..tasks.comparing.task import compare_runs, find_earlier_runs
from ..tasks.judging.task import ask_preferences
from ..tasks.publishing.task import publish
from ..tasks.publishing.trends import update_trends
from ._confirming import confirm, earlier_trials
from ._judging import grade_earlier_run, grade_runs
from ._notifying import tell_verdict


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
    if graded_baseline and any(check.type == "preference" for check in suite.checks):
        ask_preferences(store, suite, graded, graded_baseline)
    earlier = find_earlier_runs(store, suite, candidate, baseline)
    history = round = None
    if graded_baseline and suite.gates.regressions and suite.gates.regressions.confirm:
        history = _graded_history(store, suite, graded_baseline, earlier)
        round = confirm(store, file, graded, graded_baseline, history, may_call)
    best = earlier.best and grade_earlier_run(store, suite, earlier.best, dataset_version)
    accepted = _acceptance(graded, baseline, accept_changes)
    context = Context(earlier, history, best, round, accepted, earlier_trials(store, suite, graded, round))
    comparison = publish(store, compare_runs(store, suite, graded, graded_baseline, context, reveal), out, suite.redact)
    update_trends(store, comparison, candidate, baseline)
    tell_verdict(store, suite, comparison)
    return comparison


def _graded_history(store: Store, suite: Suite, baseline: GradedRun, earlier: Earlier) -> History | None:
    runs = [grade_earlier_run(store, suite, run, baseline.dataset_version) for run in earlier.history]
    if left_out := runs.count(None):
        log.info("%d earlier runs are left out of the history: the judge has not seen their answers.", left_out)
    if not any(runs):
        return None
    accepted = {baseline.run.run_id, *earlier.promoted}
    nights = [
        Night(graded, earlier.comparison_ids.get(graded.run.run_id), graded.run.run_id in accepted)
        for graded in sorted([baseline, *filter(None, runs)], key=lambda graded: graded.run.started_at)
    ]
    return History(nights, earlier.repeats)


def _acceptance(candidate: GradedRun, baseline: RunPlan | None, reason: str | None) -> Acceptance | None:
    """A yes that came with a run covers the suite as it was then, and no later loss."""
    run, request = candidate.run, candidate.run.request
    now = (candidate.dataset_version, candidate.grader_version.partition(".")[0], baseline and baseline.run_id)
    if not reason and now == (run.dataset_version, run.grader_version, request.baseline_run_id):
        return Acceptance(reason=request.accept_changes, by=request.asked_by) if request.accept_changes else None
    return Acceptance(reason=reason, by=current_user()) if reason else None
