"""The main job: fetch, call, grade, compare, publish."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...lib.display.progress import log
from ...lib.readers.settings import validated
from ...lib.suites.loading import SuiteFile, load_suite
from ...schemas.errors import RunStopped, StoreError
from ...schemas.plans import DEFAULT_SPLITS, PROMOTED, Request, RunPlan, Selection
from ...schemas.releases import REPEATED
from ...schemas.results import Comparison, DryRun
from ...schemas.systems import Versions
from ...schemas.values import Settings, Split
from ...store.releases import claim_release
from ...store.runs import find_plan, load_plan, save_plan
from ...store.store import Store
from ...tasks.calling.task import Job, call_system, check_dask, new_run_id, plan_runs, preview, release_id
from ...tasks.fetching.task import fetch_dataset
from ...tasks.grading.task import grader_version
from ...tasks.publishing.releases import read_release
from ...tasks.publishing.task import prepare_out
from ...tasks.step import own_flow_run
from .._decision import reach_verdict
from .regrade import check_reason


class _Options(Settings):
    splits: list[Split] | None
    limit: Annotated[int, Field(ge=1)] | None
    trials: Annotated[int, Field(ge=1, le=1000)] | None
    versions: Versions


def evaluate(
    suite: str | Path,
    candidate: str,
    baseline: str | None = None,
    *,
    store: str | Path | None = None,
    splits: list[str] | None = None,
    limit: int | None = None,
    trials: int | None = None,
    versions: dict[str, str] | None = None,
    out: str | Path | None = None,
    reveal: bool = False,
    dask: str | None = None,
    accept_changes: str | None = None,
) -> Comparison:
    """Call a candidate system on a suite's cases, compare it with a baseline, and publish the verdict.

    `baseline` is a system's name, a stored run's id or `promoted`. `versions` apply to the candidate alone.
    `accept_changes` is the reason why the suite may have lost something critical since the baseline ran.
    """
    check_dask(dask)
    check_reason(accept_changes)
    file, opened = load_suite(suite), Store(store)
    request = Request(
        suite_path=str(file.path),
        candidate_run_id=_run_id(),
        out=prepare_out(out),
        reveal=reveal,
        accept_changes=accept_changes,
    )
    if begun := find_plan(opened, request.candidate_run_id, file.suite.name):
        return _take_up(opened, file, begun, request.out, dask, accept_changes)
    plan, baseline_plan = _plan(opened, file, candidate, baseline, request, splits, limit, trials, versions)
    return _start(opened, file, plan, baseline_plan, dask)


def release(
    event: str,
    event_id: str,
    payload: str,
    *,
    store: str | None = None,
    trials: int | None = None,
    dask: str | None = None,
) -> Comparison:
    """Evaluate the release that an event announces against the suite's promoted baseline.

    `payload` is JSON text, checked here: Prefect would drop an event that does not fit, and tell nobody.
    """
    check_dask(dask)
    asked = read_release(event, payload)
    log.info("Event %s: %s of %s", event_id, event, asked.candidate)
    file, opened = load_suite(asked.suite, confined=True), Store(store)
    request = Request(suite_path=str(file.path), candidate_run_id=_run_id())
    if begun := find_plan(opened, request.candidate_run_id, file.suite.name):
        return _take_up(opened, file, begun, None, dask)
    versions = asked.versions.model_dump(exclude_none=True)
    plan, baseline_plan = _plan(opened, file, asked.candidate, PROMOTED, request, None, None, trials, versions)
    identity = release_id(file, plan)
    owner = claim_release(opened, plan.suite, identity, plan.run_id, asked.again) if identity else plan.run_id
    if owner != plan.run_id:
        if begun := find_plan(opened, owner, plan.suite):
            comparison = _take_up(opened, file, begun, None, dask)
            comparison.repeated = True
            comparison.notes.append(REPEATED)
            return comparison
        # The first announcement got no further than its claim.
        request = Request(suite_path=str(file.path), candidate_run_id=owner)
        plan, baseline_plan = _plan(opened, file, asked.candidate, PROMOTED, request, None, None, trials, versions)
    return _start(opened, file, plan, baseline_plan, dask)


def resume(
    run_id: str,
    *,
    store: str | Path | None = None,
    suite: str | Path | None = None,
    out: str | Path | None = None,
    dask: str | None = None,
    accept_changes: str | None = None,
) -> Comparison:
    """Finish what `evaluate` began, calling only what is missing. `suite` is for a file that has moved."""
    check_dask(dask)
    check_reason(accept_changes)
    opened = Store(store)
    asked_for = load_plan(opened, run_id)
    request = asked_for.request
    plan = load_plan(opened, request.candidate_run_id, asked_for.suite)
    file = load_suite(suite or request.suite_path)
    return _take_up(opened, file, plan, prepare_out(out or request.out), dask, accept_changes)


def dry_run(
    suite: str | Path,
    candidate: str,
    baseline: str | None = None,
    *,
    store: str | Path | None = None,
    splits: list[str] | None = None,
    limit: int | None = None,
    trials: int | None = None,
    versions: dict[str, str] | None = None,
) -> DryRun:
    """What `evaluate` would call and cost. It stores the dataset, and makes no call and no run."""
    file, opened = load_suite(suite), Store(store)
    request = Request(suite_path=str(file.path), candidate_run_id=new_run_id())
    plan, baseline_plan = _plan(opened, file, candidate, baseline, request, splits, limit, trials, versions)
    gate = file.suite.gates.regressions
    return DryRun(
        suite=plan.suite,
        dataset_version=plan.dataset_version,
        candidate=preview(opened, file, plan),
        baseline=preview(opened, file, baseline_plan) if baseline_plan and plan.request.baseline_is_fresh else None,
        max_confirmation_calls=gate.max_calls if baseline_plan and gate and gate.confirm else 0,
    )


def _run_id() -> str:
    """The same on every try of a flow run, which is how a retry finds the run to resume."""
    flow_run = own_flow_run()
    return new_run_id(flow_run.expected_start_time or flow_run.created, flow_run.id) if flow_run else new_run_id()


def _plan(
    store: Store,
    file: SuiteFile,
    candidate: str,
    baseline: str | None,
    request: Request,
    splits: list[str] | None,
    limit: int | None,
    trials: int | None,
    versions: dict[str, str] | None,
) -> tuple[RunPlan, RunPlan | None]:
    options = validated(_Options, splits=splits, limit=limit, trials=trials, versions=versions or {})
    file.written_system(candidate)
    selection = Selection(splits=options.splits or DEFAULT_SPLITS, limit=options.limit)
    job = Job(file, fetch_dataset(store, file.suite.dataset), grader_version(file.suite), selection, options.trials)
    return plan_runs(store, job, candidate, baseline, options.versions, request)


def _start(store: Store, file: SuiteFile, plan: RunPlan, baseline: RunPlan | None, dask: str | None) -> Comparison:
    if baseline and plan.request.baseline_is_fresh:
        save_plan(store, baseline)
    save_plan(store, plan)
    log.info("Run %s has started. If it stops, finish it with: %s", plan.run_id, _resume_command(store, plan))
    return _finish(store, file, plan, baseline, plan.request.out, dask)


def _take_up(
    store: Store, file: SuiteFile, plan: RunPlan, out: str | None, dask: str | None, accept_changes: str | None = None
) -> Comparison:
    log.info("Taking up run %s. What it has answered is not asked again.", plan.run_id)
    baseline_run_id = plan.request.baseline_run_id
    baseline = load_plan(store, baseline_run_id, plan.suite) if baseline_run_id else None
    if grader_version(file.suite) != plan.grader_version:
        log.warning("The suite's checks have changed since the run began. It is graded with the current ones.")
    return _finish(store, file, plan, baseline, out, dask, accept_changes)


def _finish(
    store: Store,
    file: SuiteFile,
    candidate: RunPlan,
    baseline: RunPlan | None,
    out: str | None,
    dask: str | None,
    accept_changes: str | None = None,
) -> Comparison:
    try:
        # The candidate goes first: its settings are the newer, and so the likelier to be wrong.
        call_system(store, file, candidate, dask)
        if baseline:
            call_system(store, file, baseline, dask)
        return reach_verdict(
            store,
            file,
            candidate,
            baseline,
            candidate.dataset_version,
            out,
            candidate.request.reveal,
            may_call=True,
            accept_changes=accept_changes,
        )
    except (RunStopped, StoreError) as error:
        advice = "Stored answers are kept. If the mend changes the system's settings, start a new run; else: "
        advice += _resume_command(store, candidate)
        raise type(error)(f"{error}\n{advice}") from error


def _resume_command(store: Store, plan: RunPlan) -> str:
    return f"passline resume {plan.run_id}{store.option}"
