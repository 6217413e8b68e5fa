"""Grading with judges: list what they are to be asked, ask them, grade."""

from ..schemas.checks import judge_checks
from ..schemas.plans import GradedRun, RunPlan
from ..schemas.suite import Suite
from ..store.redactions import record_redaction
from ..store.store import Store
from ..tasks.grading.task import grade_run, list_judge_inputs
from ..tasks.judging.summaries import revision_of
from ..tasks.judging.task import ask_judges


def grade_runs(
    store: Store, suite: Suite, candidate: RunPlan, baseline: RunPlan | None, dataset_version: str
) -> tuple[GradedRun, GradedRun | None]:
    """Grade a run and its baseline under one grader version."""
    runs = [run for run in (candidate, baseline) if run]
    for name in {run.suite for run in runs} | {suite.name}:
        record_redaction(store, name, suite.redact)
    has_judges = bool(judge_checks(suite.checks))
    judged = [
        ask_judges(store, suite, list_judge_inputs(store, suite, run, dataset_version)) if has_judges else {}
        for run in runs
    ]
    graded = [
        grade_run(store, suite, run, dataset_version, judges, revision_of(judged))
        for run, judges in zip(runs, judged, strict=True)
    ]
    return graded[0], graded[1] if baseline else None


def grade_earlier_run(store: Store, suite: Suite, run: RunPlan, dataset_version: str) -> GradedRun | None:
    """As `grade_runs`, with no call. None if a judge that decides has not seen all of the run's answers."""
    judges = {}
    if judge_checks(suite.checks):
        judges = ask_judges(store, suite, list_judge_inputs(store, suite, run, dataset_version), may_ask=False)
    if any(judge.decides and judge.failed_calls for judge in judges.values()):
        return None
    return grade_run(store, suite, run, dataset_version, judges, revision_of([judges]))
