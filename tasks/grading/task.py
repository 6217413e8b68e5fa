"""The Prefect tasks of this step."""

import json
from datetime import UTC, datetime

from ...lib.checks.grader import Grader, grader_of
from ...lib.checks.subjects import Subjects
from ...lib.display.progress import log
from ...lib.judges.rehearsal import rehearse
from ...schemas.audits import GraderAudit, WrongExample
from ...schemas.checks import judge_checks
from ...schemas.plans import GradedRun, RunPlan, Selection
from ...schemas.results import JudgeSummary
from ...schemas.suite import Suite
from ...schemas.tables.datasets import CASES
from ...schemas.tables.judges import JUDGE_INPUTS
from ...store.relations import stored_rows
from ...store.store import Store
from ...store.workspace import Workspace
from ..step import step
from .audit import audit, wrong_examples

_STEPS_AT_ONCE = 10_000


def grader_version(suite: Suite) -> str:
    """Also refuses a check or a judge that is set up wrongly, before anything is called."""
    grader = grader_of(suite)
    for judge in grader.judges.values():
        rehearse(judge)
    return grader.version


@step
def list_judge_inputs(store: Store, suite: Suite, run: RunPlan, dataset_version: str) -> GradedRun:
    """Store what the suite's judges are to be asked about a run, and return where."""
    grader = grader_of(suite)
    listed = GradedRun(run=run, dataset_version=dataset_version, grader_version=grader.version)
    if not store.keys(JUDGE_INPUTS, **listed.key):
        with Workspace(store) as space:
            subjects = _read(space, grader, run, dataset_version)
            store.write(JUDGE_INPUTS, grader.judge_inputs(subjects, run.system), **listed.key)
    return listed


@step
def grade_run(
    store: Store,
    suite: Suite,
    run: RunPlan,
    dataset_version: str,
    judges: dict[str, JudgeSummary] | None = None,
    revision: str = "",
) -> GradedRun:
    """Grade a run's stored outputs on a dataset version's labels, unless this grader has done so before.

    Without `judges`, which tells what they did, they are left out. `revision` ends the grader's version.
    """
    grader = grader_of(without_judges(suite) if judges is None else suite)
    version = grader.version + revision
    graded = GradedRun(run=run, dataset_version=dataset_version, grader_version=version, judges=judges or {})
    if store.keys(run.tables.gradings, **graded.key):
        return graded
    with Workspace(store) as space:
        subjects = _read(space, grader, run, dataset_version)
        store.write(run.tables.grades, grader.grades(subjects, run.system), **graded.key)
        if subjects.steps and space.run(f"FROM {subjects.steps} LIMIT 1"):
            store.write(run.tables.steps, space.batches(f"FROM {subjects.steps}", _STEPS_AT_ONCE), **graded.key)
        outputs = space.value(f"SELECT count(*) FROM {subjects.whole}")
        notes = grader.notes(subjects)
    rubrics = {name: judge.rubric.instructions for name, judge in grader.judges.items()}
    settings = grader.settings | {"silent_checks": graded.silent_checks} | ({"rubrics": rubrics} if rubrics else {})
    marker = {"graded_at": datetime.now(UTC), "outputs": outputs, "settings": json.dumps(settings), "notes": notes}
    store.write_rows(run.tables.gradings, [marker], **graded.key)
    return graded


@step
def grade_examples(store: Store, suite: Suite, dataset_version: str) -> list[WrongExample]:
    if judges := [check.name for check in judge_checks(suite.checks)]:
        log.warning("Judges are left out here: %s. `passline judge calibrate` tests a judge.", ", ".join(judges))
    return wrong_examples(store, without_judges(suite), dataset_version)


@step
def corrupt_outputs(
    store: Store, suite: Suite, graded: GradedRun, selection: Selection, ignore: list[str], wrong: list[WrongExample]
) -> GraderAudit:
    return audit(store, without_judges(suite), graded, selection, ignore, wrong)


def _read(space: Workspace, grader: Grader, run: RunPlan, dataset_version: str) -> Subjects:
    outputs = stored_rows(space, run.tables.outputs, **run.key)
    return grader.read(
        space, outputs, stored_rows(space, CASES, dataset_version=dataset_version), keeps_calls=run.keeps_calls
    )


def without_judges(suite: Suite) -> Suite:
    if not (judges := judge_checks(suite.checks)):
        return suite
    return suite.model_copy(update={"checks": [check for check in suite.checks if check not in judges]})
