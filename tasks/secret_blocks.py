"""Environment variables that name a Prefect Secret block."""

import os

from prefect.blocks.system import Secret

from ..schemas.errors import InputError
from ..schemas.values import as_output

_SCHEME = "secret-block://"


def load_secrets() -> None:
    """Put each block's value in the place of its name, in this process and for its children."""
    for variable, value in list(os.environ.items()):
        if value.startswith(_SCHEME):
            name = value.removeprefix(_SCHEME).strip()
            try:
                block = Secret.load(name)
            except ValueError as error:
                raise InputError(f"{variable} names the Secret block '{name}', which the server lacks") from error
            # Not `get`, which would read a key such as 1e5 as a number.
            os.environ[variable] = as_output(block.value.get_secret_value())  # pyright: ignore[reportAttributeAccessIssue]
