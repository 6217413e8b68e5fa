"""Running a flow from the command line, on a Prefect server or without one."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from .. import flows
from ..schemas.errors import PasslineError
from .prefect_settings import names_a_server


def run_flow(name: str, tracked: bool | None, /, *arguments: Any, **options: Any) -> Any:
    """Unless `tracked` says which, it is a flow run if Prefect is configured for a server, and else a plain call."""
    with _stdout_to_stderr():
        if _is_tracked(tracked):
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


def _is_tracked(asked: bool | None) -> bool:
    if not (names_a_server() if asked is None else asked):
        return False
    from prefect.client.orchestration import get_client
    from prefect.settings import get_current_settings

    from ..lib.display.progress import log
    from ..lib.readers.files import without_credentials

    if not (url := get_current_settings().api.url):
        if asked:
            log.info("Starting Prefect's temporary server.")
        return bool(asked)
    if error := get_client(sync_client=True).api_healthcheck():
        raise PasslineError(
            f"The Prefect server at {without_credentials(url)} does not answer ({type(error).__name__}); "
            "start it, or pass --untracked"
        )
    return True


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
