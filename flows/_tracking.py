"""Making a Prefect flow of a plain function, and how Prefect shows a verdict or a decision."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import Flow
from prefect.client.schemas.objects import State, StateType
from prefect.context import FlowRunContext
from prefect.states import Failed
from pydantic import PrivateAttr

from ..schemas.errors import InputError
from ..schemas.releases import REFUSED, Ending
from ..store.store import Store
from ..tasks import tracked  # noqa: F401  (sends the log to Prefect from a flow run's first line)
from ._arguments import checked

P = ParamSpec("P")
R = TypeVar("R")


class _AnswerState(State[Any]):
    """Prefect would raise for a failed state. A blocked release is an answer, so the flow's caller gets it."""

    _answer: Any = PrivateAttr()

    def result(self, *_: Any, **__: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._answer


def as_flow(function: Callable[P, R], name: str, announce: Callable[[Store, R], Ending] | None = None) -> Flow[P, R]:
    """`announce` says how the flow run ends, for a function that takes the keyword `store`."""
    call = checked(function)

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> Any:
        context = FlowRunContext.get()
        if not (announce and context and context.flow and context.flow.fn is run):
            return call(*args, **kwargs)
        try:
            answer = call(*args, **kwargs)
        except InputError as error:
            return Failed(name=REFUSED, message=str(error), data=error)
        location: Any = kwargs.get("store")
        ending = announce(Store(location), answer)
        type = StateType.FAILED if ending.failed else StateType.COMPLETED
        state = _AnswerState(type=type, name=ending.name, message=ending.message)
        state._answer = answer
        return state

    # Prefect takes a flow's entry point from its function's module.
    run.__module__ = function.__module__.replace(".plain.", ".")
    vars(run)["is_passlines"] = True
    return Flow(run, name=name, persist_result=False)
