"""From a plan to a finished run: the calls, one file of outputs, and the marker."""

from ...lib.datasets.selection import attach_planned
from ...lib.suites.resolving import ResolvedSystem
from ...lib.systems.journal import Shard, call_missing, journalled
from ...lib.systems.recorded import attach_recording, recorded_outputs
from ...schemas.plans import RunPlan
from ...schemas.systems import RecordedSystem
from ...store.runs import is_finished, mark_finished
from ...store.store import Store
from ...store.workspace import Workspace


def call_planned(store: Store, plan: RunPlan, system: ResolvedSystem, shard: Shard, spent_before: float = 0) -> None:
    with Workspace(store) as space:
        planned = attach_planned(space, plan)
        # Suspects are the cases that fail, so their failing says nothing about the set-up.
        call_missing(
            space, system, plan.key, shard, spent_before, has_answered=bool(plan.selection.round_id), planned=planned
        )


def finish(store: Store, plan: RunPlan, system: ResolvedSystem) -> None:
    outputs = plan.tables.outputs
    if not store.keys(outputs, **plan.key):
        try:
            with Workspace(store) as space:
                planned = attach_planned(space, plan)
                if isinstance(system.settings, RecordedSystem):
                    recording = attach_recording(space, system.settings)
                    store.write(outputs, recorded_outputs(space, planned, recording), **plan.key)
                else:
                    store.write(outputs, journalled(space, planned, plan.key), **plan.key)
        except Exception:
            # Another process may have finished this run, and cleared the journal while it was being read.
            if not is_finished(store, plan):
                raise
    mark_finished(store, plan)


def needs_calls(store: Store, plan: RunPlan, system: ResolvedSystem) -> bool:
    return not isinstance(system.settings, RecordedSystem) and not store.keys(plan.tables.outputs, **plan.key)


def cost_of(store: Store, plan: RunPlan) -> float:
    with Workspace(store) as space:
        space.attach("outputs", plan.tables.outputs, **plan.key)
        return space.value("SELECT coalesce(sum(cost), 0) FROM outputs")
