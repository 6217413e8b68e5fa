"""A project's names on a Prefect server. Its work pool says which project a deployment or a flow run is in."""

import re

from .errors import InputError
from .values import digest

DEFAULT_PROJECT = "default"
"""That of a prefect.yaml which names none."""

_POOL = "passline"
_ADDRESS = "passline.project."
_LONGEST = 50

UNADDRESSED = f"!{_ADDRESS}*"
"""Matches the resource of an event that is for no named project."""


def check_project(name: str) -> str:
    if not re.fullmatch(rf"[a-z0-9][a-z0-9-]{{0,{_LONGEST - 1}}}", name):
        raise InputError(f"{name!r} cannot name a project; use up to {_LONGEST} lower-case letters, digits and dashes")
    return name


def project_after(folder_name: str) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", folder_name.lower()))
    if words and words != DEFAULT_PROJECT and folder_name.isascii() and len(words) <= _LONGEST:
        return words
    # What is left of such a name may be what is left of another.
    return f"{words[: _LONGEST - 7].rstrip('-') or 'project'}-{digest(ascii(folder_name), 6)}"


def pool_of(project: str) -> str:
    return _POOL if project == DEFAULT_PROJECT else f"{_POOL}-{project}"


def project_of(pool: str | None) -> str:
    return pool.removeprefix(f"{_POOL}-") if pool and pool.startswith(f"{_POOL}-") else DEFAULT_PROJECT


def suffix_of(project: str) -> str:
    """Ends each name that the whole server shares."""
    return "" if project == DEFAULT_PROJECT else f"-{project}"


def address_of(project: str) -> str:
    """The resource of the project's release events."""
    return "passline.release" if project == DEFAULT_PROJECT else _ADDRESS + project
