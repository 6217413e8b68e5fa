"""Where a job's notifications come in. A suite without `notify` imports nothing for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..schemas.canaries import CanaryDecision, CanaryPlan
from ..schemas.errors import InputError
from ..schemas.notifications import Audience
from ..schemas.results import Comparison
from ..schemas.suite import Suite
from ..store.store import Store
from ..tasks.step import own_flow_run


def tell_verdict(store: Store, suite: Suite, comparison: Comparison) -> None:
    if suite.notify:
        from ..tasks.notifying import notify_verdict

        notify_verdict(store, Audience("suites", suite.name, suite.notify), comparison)


@contextmanager
def telling_of_a_stop(store: str | Path | None, suite: Suite, system: str) -> Iterator[None]:
    """For a run that was started by hand or in CI. A deployment's run is retried first, and tells of bad input too."""
    try:
        yield
    except Exception as error:
        is_deployed = (flow_run := own_flow_run()) and flow_run.deployment_id
        if suite.notify and not is_deployed and not isinstance(error, InputError):
            from ..lib.notifications.messages import cause_of, error_message
            from ..tasks.notifying import notify_error

            audience = Audience("suites", suite.name, suite.notify)
            details = [f"The candidate was {system}. `passline runs --unfinished` lists what can be resumed."]
            notify_error(store, audience, system, error_message(audience, cause_of(error), details))
        raise


def tell_decision(store: Store, plan: CanaryPlan, look: CanaryDecision) -> None:
    if plan.notify:
        from ..tasks.notifying import notify_decision

        notify_decision(store, Audience("canaries", plan.name, [*plan.notify]), look)
