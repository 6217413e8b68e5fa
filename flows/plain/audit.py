"""Testing a suite's grader on outputs that are known to be wrong, or right."""

from pathlib import Path
from typing import Annotated, get_args

from pydantic import AfterValidator, Field

from ...lib.readers.settings import validated
from ...lib.suites.loading import load_suite
from ...schemas.audits import CorruptionKind, GraderAudit
from ...schemas.errors import InputError, suggest
from ...schemas.plans import DEFAULT_SPLITS, Request, RunPlan, Selection
from ...schemas.systems import Versions
from ...schemas.values import Settings, Split
from ...store.runs import find_plan, load_finished, save_plan
from ...store.store import Store
from ...tasks.calling.task import Job, call_system, new_run_id, plan_runs
from ...tasks.fetching.task import fetch_dataset
from ...tasks.grading.task import corrupt_outputs, grade_examples, grade_run, grader_version, without_judges


def _check_kind(ignored: str) -> str:
    if (kind := ignored.partition(":")[0]) not in get_args(CorruptionKind):
        raise ValueError(f"'{kind}' is not a kind of corruption; {suggest(kind, get_args(CorruptionKind))}")
    return ignored


class _Options(Settings):
    splits: list[Split]
    limit: Annotated[int, Field(ge=1)] | None
    ignore: list[Annotated[str, AfterValidator(_check_kind)]]


def audit_grader(
    suite: str | Path,
    system: str,
    *,
    store: str | Path | None = None,
    splits: list[str] | None = None,
    limit: int | None = None,
    ignore: list[str] | None = None,
) -> GraderAudit:
    """Grade the suite's examples, corrupt a system's passing outputs, and report what the checks get wrong.

    `system` is a system's name or a stored run's id. `ignore` holds kinds of corruption, each as `KIND` or `KIND:PATH`.
    """
    options = validated(_Options, splits=splits or DEFAULT_SPLITS, limit=limit, ignore=ignore or [])
    file, opened = load_suite(suite), Store(store)
    selection = Selection(splits=options.splits, limit=options.limit)
    job = Job(
        file, fetch_dataset(opened, file.suite.dataset), grader_version(without_judges(file.suite)), selection, None
    )
    wrong = grade_examples(opened, file.suite, job.dataset_version)
    graded = grade_run(opened, file.suite, _run_of(opened, job, system), job.dataset_version)
    return corrupt_outputs(opened, file.suite, graded, selection, options.ignore, wrong)


def _run_of(store: Store, job: Job, system: str) -> RunPlan:
    file = job.file
    if system not in file.systems:
        if not find_plan(store, system):
            raise InputError(
                f"'{system}' is neither a run in {store.location} nor a system of {file.path}; {suggest(system, file.systems)}"
            )
        return load_finished(store, system, file.suite.name)
    request = Request(suite_path=str(file.path), candidate_run_id=new_run_id())
    plan, _ = plan_runs(store, job, system, None, Versions(), request)
    save_plan(store, plan)
    call_system(store, file, plan)
    return plan
