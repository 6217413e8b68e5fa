"""Whether a job is to be a Prefect flow run."""

import os

import click

from ..schemas.errors import InputError, PasslineError
from ._prefect_settings import names_a_server


def is_tracked(asked: bool | None) -> bool:
    """Unless `asked` says which, it is one if Prefect is configured for a server."""
    if asked is False or (asked is None and (_is_turned_off() or not names_a_server())):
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


def _is_turned_off() -> bool:
    try:
        return click.BOOL(os.environ.get("PASSLINE_UNTRACKED") or False)
    except click.BadParameter as error:
        raise InputError(f"PASSLINE_UNTRACKED: {error.message}") from error
