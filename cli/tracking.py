"""Running a flow from the command line, on a Prefect server or without one."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from .. import flows
from ..flows._server import is_tracked


def run_flow(name: str, tracked: bool | None, /, *arguments: Any, **options: Any) -> Any:
    """A flow run, or else a plain call."""
    with _stdout_to_stderr():
        if is_tracked(tracked):
            return getattr(flows, name)(*arguments, **options)
        if suite := options.get("suite"):
            _check_suite(suite, options.get("candidate"))
        return flows.plain_function(name)(*arguments, **options)


def _check_suite(location: str, candidate: str | None) -> None:
    """Refuse now what the flow would, before its steps and their libraries are imported."""
    from ..lib.suites.loading import load_suite

    file = load_suite(location)
    if candidate is not None:
        file.written_system(candidate)


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Whatever a `python` system or its child processes print must not end up inside our JSON."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
