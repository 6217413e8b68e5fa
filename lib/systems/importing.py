"""Importing a `python` system. Two releases have the same module names, and each must run its own code."""

import importlib
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

from ...schemas.errors import InputError
from ...schemas.systems import PythonSystem


@dataclass
class _Release:
    """The folder being imported from, and what the interpreter had before."""

    folder: Path
    earlier_path: set[str] = field(default_factory=lambda: set(sys.path))
    earlier_modules: set[str] = field(default_factory=lambda: set(sys.modules))

    def forget(self) -> None:
        """Drop its own modules, also from folders that it put on the path itself. Installed libraries stay."""
        added = [entry for entry in sys.path if entry not in self.earlier_path]
        folders = [self.folder, *(Path(entry).resolve() for entry in added)]
        new = {name: _location(sys.modules.get(name)) for name in sys.modules.keys() - self.earlier_modules}
        for name, location in new.items():
            if location is None or _is_library(location) or name.partition(".")[0] == "passline":
                continue
            if any(map(location.is_relative_to, folders)):
                sys.modules.pop(name, None)
        sys.path[:] = [entry for entry in sys.path if entry not in added]


_current: list[_Release] = []


def import_function(settings: PythonSystem, place: str) -> Callable[..., Any]:
    folder = Path(settings.path).resolve()
    if not folder.is_dir():
        raise InputError(f"{place}: the path {folder} is not a folder")
    if _current and _current[0].folder != folder:
        _current.pop().forget()
    if not _current:
        _current.append(_Release(folder))
        sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    importlib.invalidate_caches()

    name, _, attribute = settings.function.partition(":")
    try:
        module = importlib.import_module(name)
        function = attrgetter(attribute)(module)
    except (Exception, SystemExit) as error:
        cause = traceback.format_exception_only(error)[-1].strip()
        raise InputError(f"{place}: {settings.function} cannot be imported from {folder}: {cause}") from error
    if not callable(function):
        raise InputError(f"{place}: {settings.function} is not a function")

    top = name.partition(".")[0]
    is_meant_from_there = "path" in settings.model_fields_set or any(
        (folder / file).exists() for file in (f"{top}.py", f"{top}/__init__.py")
    )
    location = _location(module)
    if is_meant_from_there and not (location and location.is_relative_to(folder)):
        raise InputError(
            f"{place}: the module '{name}' comes from {location or 'Python itself'} and not from {folder}; "
            "correct 'path', or rename the module if another has its name"
        )
    return function


def _location(module: object) -> Path | None:
    names = getattr(module, "__dict__", {})  # not getattr on the module, which a lazy one would answer by importing
    try:
        found = names.get("__file__") or next(iter(names.get("__path__", ())), None)
    except (KeyError, TypeError):
        return None
    return Path(found).absolute() if isinstance(found, str) else None


def _is_library(location: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(location.parts) or location.is_relative_to(
        Path(sys.base_prefix, "lib")
    )
