"""Importing a user's function from its folder."""

import importlib
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from operator import attrgetter
from pathlib import Path
from typing import Any

from ...schemas.errors import InputError
from ...schemas.systems import CalledSystem, HttpSystem, PythonSystem
from .host import GIVEN, given_function
from .releases import own_code, places_of


def code_of(settings: CalledSystem) -> AbstractContextManager[object]:
    """Keep this open while a system is called, since a function may import as it runs."""
    if isinstance(settings, HttpSystem) or not (folder := folder_of(settings)):
        return nullcontext()
    return own_code(folder, settings.reading)


def folder_of(settings: CalledSystem) -> Path | None:
    """Where the files are whose code a system runs in this process, if it runs any."""
    if isinstance(settings, HttpSystem):
        return None
    is_in_files = any(not reference.startswith(GIVEN) for reference in functions_of(settings))
    return Path(settings.path).resolve() if is_in_files else None


def functions_of(settings: CalledSystem) -> list[str]:
    if isinstance(settings, PythonSystem):
        return [settings.function]
    return [] if isinstance(settings, HttpSystem) else [tool.function for tool in settings.tools if tool.function]


def import_function(
    reference: str, path: str, place: str, reading: str | None = None, must_be_there: bool = False
) -> Callable[..., Any]:
    """`module:function`, from the folder or, unless it `must_be_there`, from what is installed. See `own_code`."""
    if given := given_function(reference, place):
        return given
    folder = Path(path).resolve()
    if not folder.is_dir():
        raise InputError(f"{place}: the path {folder} is not a folder")
    name, _, attribute = reference.partition(":")
    with own_code(folder, reading):
        try:
            module = importlib.import_module(name)
            function = attrgetter(attribute)(module)
        except (Exception, SystemExit) as error:
            cause = traceback.format_exception_only(error)[-1].strip()
            raise InputError(f"{place}: {reference} cannot be imported from {folder}: {cause}") from error
        found = places_of(module)
    if not callable(function):
        raise InputError(f"{place}: {reference} is not a function")

    top = name.partition(".")[0]
    is_meant_from_there = must_be_there or any((folder / file).exists() for file in (f"{top}.py", f"{top}/__init__.py"))
    if is_meant_from_there and not any(each.is_relative_to(folder) for each in found):
        raise InputError(
            f"{place}: the module '{name}' comes from {found[0] if found else 'Python itself'} and not from {folder}; "
            "correct 'path', or rename the module if another has its name"
        )
    return function
