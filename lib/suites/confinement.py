"""On a worker, whoever can send an event chooses the suite and its versions. Neither may lead outside the root."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...schemas.errors import InputError

EXAMPLES = Path(__file__).resolve().parents[2] / "datasets"

_VERSION = re.compile(r"\$\{version\.(\w+)\}")


def on_a_worker() -> bool:
    # Prefect sets this in the process that it starts for a deployment's flow run.
    return "PREFECT__FLOW_RUN_ID" in os.environ


def suite_root() -> Path:
    return Path(os.environ.get("PASSLINE_SUITE_ROOT") or ".").expanduser().resolve()


def inside(root: Path, path: Path) -> Path:
    """The path, provided that it is under the root or among the bundled examples once links are followed."""
    real = Path(os.path.realpath(path))
    if not (real.is_relative_to(root) or real.is_relative_to(EXAMPLES)):
        raise InputError(
            f"{path} leads outside {root}, and a worker takes suites and their files only from there; "
            "move it, or set PASSLINE_SUITE_ROOT for the worker"
        )
    return path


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
