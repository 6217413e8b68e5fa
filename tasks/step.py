"""A step is a Prefect task inside a flow run, and a plain call anywhere else."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

if TYPE_CHECKING:
    from prefect.client.schemas.objects import FlowRun
    from prefect.context import FlowRunContext

P = ParamSpec("P")
R = TypeVar("R")


def flow_run_context() -> "FlowRunContext | None":
    # Prefect takes seconds to import, and there is no flow run until something has done so.
    if "prefect.context" not in sys.modules:
        return None
    from prefect.context import FlowRunContext

    return FlowRunContext.get()


def own_flow_run() -> "FlowRun | None":
    """The current flow run, unless it is the caller's own, which may hold many evaluations."""
    context = flow_run_context()
    return context.flow_run if context and context.flow and hasattr(context.flow.fn, "is_passlines") else None


def step(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        if not flow_run_context():
            return function(*args, **kwargs)
        from .tracked import as_task

        return as_task(function)(*args, **kwargs)

    return run
