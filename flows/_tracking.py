"""Making a Prefect flow of a plain function, and how Prefect shows a verdict or a decision."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from prefect import Flow
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.context import FlowRunContext
from prefect.runtime import deployment
from prefect.states import Failed
from pydantic import PrivateAttr

from ..lib.notifications.messages import cause_of
from ..lib.suites.confinement import as_a_worker, check_parameter, on_a_worker
from ..schemas.errors import InputError, Misaddressed
from ..schemas.releases import REFUSED, Ending
from ..store.store import Store
from ..tasks import tracked  # noqa: F401  (sends the log to Prefect from a flow run's first line)
from ..tasks.secret_blocks import load_secrets
from ._arguments import checked
from ._unattended import give_up, next_try, within_limits

P = ParamSpec("P")
R = TypeVar("R")

_FILES_TO_READ = "plan", "events", "source", "policy"
"""The parameters that name them. A suite is confined as it is loaded."""


class _AnswerState(State[Any]):
    """Prefect would raise for a failed or a waiting state. A blocked release is an answer, so the caller gets it."""

    _answer: Any = PrivateAttr(default=None)

    def result(self, *_: Any, **__: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._answer


def as_flow(function: Callable[P, R], name: str, announce: Callable[[Store, R], Ending] | None = None) -> Flow[P, R]:
    """`announce` says how the flow run ends, for a function that takes the keyword `store`."""
    call = checked(_confined(function))

    def to_its_end(*args: P.args, **kwargs: P.kwargs) -> Any:
        answer = call(*args, **kwargs)
        if not announce:
            return answer
        location: Any = kwargs.get("store")
        ending = announce(Store(location), answer)
        type = StateType.FAILED if ending.failed else StateType.COMPLETED
        state = _AnswerState(type=type, name=ending.name, message=ending.message)
        state._answer = answer
        return state

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> Any:
        context = FlowRunContext.get()
        with as_a_worker() if context and deployment.id else nullcontext():
            if not (context and context.flow_run and context.flow and context.flow.fn is run):
                return call(*args, **kwargs)
            return _attempt(context.flow_run, lambda: to_its_end(*args, **kwargs))

    # Prefect takes a flow's entry point from its function's module.
    run.__module__ = function.__module__.replace(".plain.", ".")
    vars(run)["is_passlines"] = True
    return Flow(run, name=name, persist_result=False)


def _attempt(flow_run: FlowRun, call: Callable[[], Any]) -> Any:
    """Prefect's own `retries` would repeat every failed state, and a blocked release is one."""
    try:
        load_secrets()
        return within_limits(flow_run, call) if flow_run.deployment_id else call()
    except InputError as error:
        if flow_run.deployment_id and not isinstance(error, Misaddressed):
            give_up(flow_run, cause_of(error))
        return Failed(name=REFUSED, message=str(error), data=error)
    except Exception as error:
        if flow_run.deployment_id:
            if retry := next_try(flow_run, f"{type(error).__name__}: {error}"):
                return _AnswerState(**dict(retry))
            give_up(flow_run, cause_of(error))
        raise


def _confined(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        given = signature(function).bind(*args, **kwargs).arguments if on_a_worker() else {}
        for name in _FILES_TO_READ:
            value = given.get(name) or []
            for location in value if isinstance(value, list) else [value]:
                check_parameter(name, str(location))
        return function(*args, **kwargs)

    return run
