"""Running a flow from the command line, on a Prefect server or without one."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from ..schemas.errors import PasslineError


def run_flow(flow: Any, untracked: bool, /, *arguments: Any, **options: Any) -> Any:
    with _stdout_to_stderr():
        if untracked:
            return flow.fn(*arguments, **options)
        check_server()
        return flow(*arguments, **options)


def check_server() -> None:
    from prefect.client.orchestration import get_client
    from prefect.settings import get_current_settings

    from ..lib.display.progress import log
    from ..lib.readers.files import without_credentials

    if not (url := get_current_settings().api.url):
        log.info("Starting Prefect's temporary server. --untracked skips that.")
    elif error := get_client(sync_client=True).api_healthcheck():
        raise PasslineError(
            f"The Prefect server at {without_credentials(url)} does not answer ({type(error).__name__}); "
            "start it, or pass --untracked"
        )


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
