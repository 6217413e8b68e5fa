"""On a worker, whoever can send an event chooses the suite and its versions. Neither may lead outside the root."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...schemas.errors import InputError
from .placeholders import texts_in
from .project_file import read_deployments

EXAMPLES = Path(__file__).resolve().parents[2] / "datasets"

_VERSION = re.compile(r"\$\{version\.(\w+)\}")
_DEPLOYED: ContextVar[bool] = ContextVar("deployed", default=False)


def on_a_worker() -> bool:
    return _DEPLOYED.get()


@contextmanager
def as_a_worker() -> Iterator[None]:
    """For as long as a deployment's flow run lasts."""
    before = _DEPLOYED.set(True)
    try:
        yield
    finally:
        _DEPLOYED.reset(before)


def suite_root() -> Path:
    return Path(os.environ.get("PASSLINE_SUITE_ROOT") or ".").expanduser().resolve()


def inside(root: Path, path: Path) -> Path:
    """The path, provided that it is under the root or among the bundled examples once links are followed."""
    real = Path(os.path.realpath(path))
    if not (real.is_relative_to(root) or real.is_relative_to(EXAMPLES)):
        raise InputError(
            f"{path} leads outside {root}, and a worker reads files only from there; "
            "move it, or set PASSLINE_SUITE_ROOT for the worker"
        )
    return path


def check_parameter(name: str, location: str) -> None:
    """A file or a folder that a flow is to read. The worker's own prefect.yaml may name one anywhere."""
    if location.startswith(("s3://", "http://", "https://")) or location == "example:canary":
        return
    given = [each.get("parameters") for each in read_deployments(Path.cwd())]
    if location in texts_in([each.get(name) for each in given if isinstance(each, dict)]):
        return
    path = inside(root := suite_root(), Path(location))
    for entry in path.rglob("*"):
        if entry.is_symlink():
            inside(root, entry)


@dataclass(frozen=True)
class ConfinedFolder:
    """A suite's folder that refuses to be joined with a path that leaves the root."""

    folder: Path
    root: Path

    def __truediv__(self, location: Path) -> Path:
        return inside(self.root, self.folder / location)


def check_versions(written: dict[str, Any], asked: dict[str, str], place: str) -> None:
    """A version may pick a file, a function or a route. It may not climb, or name another host or module."""
    login = written.get("login")
    written = written | {"login.url": login.get("url") if isinstance(login, dict) else ""}
    written["tools.function"] = [tool.get("function") for tool in written.get("tools", []) if isinstance(tool, dict)]
    for key in ("path", "prompt_file", "function", "tools.function", "url", "base_url", "login.url"):
        text = str(written.get(key, ""))
        host = text.replace("://", "").partition("/")[0] if key.endswith("url") else ""
        for part in asked.keys() & _VERSION.findall(text):
            is_one_word = key.endswith("function") or part in _VERSION.findall(host)
            allowed = r"[\w-]+" if is_one_word else r"\w[\w.+@:-]*(/\w[\w.+@:-]*)*"
            if not re.fullmatch(allowed, asked[part]):
                raise InputError(
                    f"{place}: the {part} version {asked[part]!r} could lead '{key}' outside what the suite names; "
                    "on a worker it must be a plain name"
                )


def check_module(root: Path, folder: Path, function: str, written: str, place: str) -> None:
    """The suite may name an installed module, but a version can only pick one of the suite's own."""
    module = folder.joinpath(*function.partition(":")[0].split("."))
    files = [inside(root, file) for file in (module.with_suffix(".py"), module / "__init__.py") if file.exists()]
    if not files and _VERSION.search(written.partition(":")[0]):
        raise InputError(f"{place}: {function} is not in {folder}, and on a worker a version cannot lead outside it")
