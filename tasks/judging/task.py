"""The Prefect tasks of this step."""

from ...lib.display.progress import log
from ...lib.judges.judge import judges_of
from ...lib.matching.macros import define_matching
from ...schemas.errors import InputError, RunStopped, suggest
from ...schemas.judges import Calibration
from ...schemas.plans import GradedRun
from ...schemas.results import JudgeSummary
from ...schemas.suite import Suite
from ...schemas.tables.datasets import CASES
from ...schemas.tables.judges import JUDGE_INPUTS
from ...store.store import Store
from ...store.workspace import Workspace
from ..step import step
from .asking import ask
from .calibrating import measure, record
from .labels import make_examples
from .summaries import summarize_judge


@step
def ask_judges(store: Store, suite: Suite, listed: GradedRun) -> dict[str, JudgeSummary]:
    """Have a run's stored judge inputs answered. A judge that cannot be reached leaves errors, for a later try."""
    run, summaries = listed.run, {}
    with Workspace(store) as space:
        define_matching(space)
        space.attach("cases", CASES, dataset_version=listed.dataset_version)
        space.attach("listed", JUDGE_INPUTS, **listed.key)
        for name, judge in judges_of(suite).items():
            space.run("CREATE OR REPLACE TEMP TABLE judge_inputs AS FROM listed WHERE check_name = $name", name=name)
            try:
                ask(space, judge, run.run_id, system=run.system)
            except RunStopped as error:
                log.warning("%s\nThe answers that it has not judged count as errors.", error)
            summaries[name] = summarize_judge(space, judge, run.run_id)
    return summaries


def choose_judge(suite: Suite, name: str | None) -> str:
    names = [check.name for check in suite.checks if check.type == "judge"]
    if not names:
        raise InputError(f"The suite '{suite.name}' has no check of type 'judge'")
    if name is None and len(names) > 1:
        raise InputError(f"The suite '{suite.name}' has the judges {', '.join(names)}; name one with --check")
    if name is not None and name not in names:
        raise InputError(f"The suite '{suite.name}' has no judge check '{name}'; {suggest(name, names)}")
    return name or names[0]


@step
def calibrate_judge(
    store: Store, suite: Suite, name: str, labels: str | None, labelled_by: str | None, reviews: bool, probes: bool
) -> Calibration:
    alone = suite.model_copy(update={"checks": [check for check in suite.checks if check.name == name]})
    judge = judges_of(alone)[name]
    with Workspace(store) as space:
        define_matching(space)
        calibration = measure(space, judge, probes, make_examples(space, judge, labels, labelled_by, reviews))
        record(space, calibration)
    return calibration
