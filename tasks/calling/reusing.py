"""Planning which answers a run reuses, and putting them in its journal, where they count as calls already made."""

from ...lib.datasets.selection import attach_planned
from ...lib.display.progress import log
from ...lib.display.wording import count
from ...lib.suites.resolving import ResolvedSystem
from ...lib.systems.reuse import find_sources, reused_rows, stored_calls, why_not_reusable
from ...schemas.errors import InputError
from ...schemas.plans import Reuse, RunPlan
from ...schemas.systems import RecordedSystem
from ...schemas.tables.runs import UNFINISHED_OUTPUTS
from ...store.runs import find_plan
from ...store.store import Store
from ...store.workspace import Workspace


def with_reuse(space: Workspace, plan: RunPlan, system: ResolvedSystem) -> RunPlan:
    is_baseline = plan.run_id == plan.request.baseline_run_id
    if isinstance(system.settings, RecordedSystem):
        return plan if is_baseline else _noted(plan, f"--reuse has no effect on {plan.system}, which is a recording.")
    if cause := why_not_reusable(system):
        if is_baseline:
            return _noted(plan, f"--reuse does not apply to the baseline {plan.system}: {cause}.")
        raise InputError(f"{system.place}: --reuse cannot be used, since {cause}")
    if not (sources := find_sources(space.store, plan, system)):
        return _noted(plan, f"--reuse found no run of {plan.name} with these settings, versions and code.")
    stored = stored_calls(space, plan, sources, attach_planned(space, plan))
    ((answers, failed),) = space.run(f"SELECT count(source), count(*) FILTER (has_failed) FROM {stored}")
    if not answers:
        return plan
    assert plan.provenance
    # The answers rest on code that this run may never import.
    code = {name: hashed for run in (*sources, plan) if run.provenance for name, hashed in run.provenance.code.items()}
    reuse = Reuse(sources=[run.run_id for run in sources], answers=answers, failed_before=failed)
    return plan.model_copy(update={"reuse": reuse, "provenance": plan.provenance.model_copy(update={"code": code})})


def journal_reused(store: Store, plan: RunPlan) -> None:
    """The file is written once, so a resumed run keeps what it took. What retention has removed since is called."""
    assert plan.reuse
    if not (sources := [run for id in plan.reuse.sources if (run := find_plan(store, id, plan.suite))]):
        return
    log.info("Reusing %s of %s.", count(plan.reuse.answers, "stored answer"), plan.system)
    with Workspace(store) as space:
        stored = stored_calls(space, plan, sources, attach_planned(space, plan))
        store.write(UNFINISHED_OUTPUTS, reused_rows(space, sources, stored), "reused", **plan.key)


def _noted(plan: RunPlan, note: str) -> RunPlan:
    return plan.model_copy(update={"notes": [*plan.notes, note]})
