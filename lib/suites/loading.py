"""A suite file, validated."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ...schemas.errors import InputError, suggest
from ...schemas.suite import Suite
from ...schemas.values import as_text
from ..readers.settings import read_mapping, refusal
from .confinement import EXAMPLES, ConfinedFolder, inside, on_a_worker, suite_root
from .placeholders import PLACEHOLDER, fill

Refusal = Callable[[list[ErrorDetails]], InputError]

_A_SUITE = "a suite: it needs a 'name' and a 'dataset'; `passline init DIR` makes one"


@dataclass(frozen=True)
class SuiteFile:
    path: Path
    suite: Suite
    """Without its systems, which are resolved one at a time, so that only those in use need their variables."""
    systems: dict[str, dict[str, Any]]
    """As written."""
    root: Path | None = None
    """The folder that its files must be under, on a worker."""
    reading: str | None = None
    """Differs each time that the file is read, which is once for each run of a flow."""

    def written_system(self, name: str) -> dict[str, Any]:
        if name not in self.systems:
            raise InputError(f"{self.path} has no system '{name}'; {suggest(name, self.systems)}")
        return self.systems[name]


def load_suite(location: str | Path, confined: bool = False) -> SuiteFile:
    """Read a suite file, the `suite.yaml` in a folder, or a bundled `example:NAME`. A worker is always confined."""
    limit = suite_root() if confined or on_a_worker() else None
    path = _locate(str(location), limit)
    written, root = read_mapping(str(path), _A_SUITE)
    return suite_from(written, path, limit, partial(refusal, str(path), root))


def suite_from(written: dict[str, Any], path: Path, limit: Path | None, refused: Refusal) -> SuiteFile:
    """The suite that a file at `path` would be if it held these keys."""
    # Only these read the environment here; checks are stored whole, so a secret must not get into them.
    filled = written | {
        key: fill(written[key], f"{path}: {key}") for key in ("name", "dataset", "gates") if key in written
    }
    context = paths_context(path, limit)
    try:
        Suite.model_validate(filled, context=context)
    except ValidationError as error:
        _refuse(refused, [detail for detail in error.errors() if not _awaits_a_variable(detail)])
    try:
        suite = Suite.model_validate(filled | {"systems": {}}, context=context)
    except ValidationError as error:
        _refuse(refused, error.errors())
        raise
    return SuiteFile(path, suite, written.get("systems", {}), limit, uuid4().hex)


def locate_suite(location: str, confined: bool = False) -> Path:
    return _locate(location, suite_root() if confined else None)


def _as_written(location: str) -> dict[str, Any] | None:
    """Its variables, and the file itself, may be on a worker alone."""
    path = locate_suite(location)
    return read_mapping(str(path), _A_SUITE)[0] if location.startswith("example:") or path.exists() else None


def suite_name_in(location: str) -> str | None:
    """If this machine can tell."""
    name = as_text((_as_written(location) or {}).get("name"))
    return name if isinstance(name, str) and not PLACEHOLDER.search(name) else None


def check_system_name(location: str, name: str) -> None:
    """Refuse a name that the suite lacks."""
    if (written := _as_written(location)) is None:
        return
    path, systems = locate_suite(location), written.get("systems")
    names = [str(each) for each in systems] if isinstance(systems, dict) else []
    if name not in names:
        raise InputError(f"{path} has no system '{name}'; {suggest(name, names)}")


def paths_context(suite_path: Path, root: Path | None) -> dict[str, Any]:
    """What validation needs in order to find the files that a suite names."""
    return {"folder": ConfinedFolder(suite_path.parent, root) if root else suite_path.parent}


def _locate(location: str, root: Path | None) -> Path:
    if "\0" in location:
        raise InputError(f"{location!r} is not a path")
    if location.startswith("example:"):
        path = EXAMPLES / location.removeprefix("example:")
    else:
        path = (root or Path.cwd()) / Path(os.path.expanduser(location))  # noqa: PTH111  (Path's raises on ~nobody)
    if path.is_dir():
        path /= "suite.yaml"
    return inside(root, path) if root else path


def _awaits_a_variable(error: ErrorDetails) -> bool:
    given = error["input"]
    return error["loc"][:1] == ("systems",) and isinstance(given, str) and bool(PLACEHOLDER.search(given))


def _refuse(refused: Refusal, errors: list[ErrorDetails]) -> None:
    for error in errors:
        if (place := error["loc"])[:1] in (("systems",), ("checks",)):
            error["loc"] = place[:2] + place[3:]  # Pydantic puts the type's name third
    if errors:
        raise refused(errors)
