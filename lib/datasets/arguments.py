"""A dataset as a command names it: a file, an address, a suite or a stored version."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ...schemas.errors import InputError
from ...schemas.sources import DatasetSource, names_a_version
from ..readers.files import LocalFile, without_credentials
from ..readers.settings import validated
from ..suites.loading import load_suite
from .names import VERSION


@dataclass(frozen=True)
class Argument:
    source: DatasetSource
    name: str
    is_suite: bool = False


def read_argument(given: str, **reading: Any) -> Argument:
    """`reading` has the keys of a suite's `dataset`, and applies where `given` is a file."""
    if names_a_version(given) or (VERSION.fullmatch(given) and not Path(given).exists()):
        return Argument(DatasetSource(stored=given), given.rpartition("@")[0])
    if _is_suite(Path(given)):
        suite = load_suite(given).suite
        return Argument(suite.dataset, suite.name, is_suite=True)
    source = validated(DatasetSource, path=given, **reading)
    return Argument(source, PurePosixPath(without_credentials(given).removesuffix(".gz")).stem)


def revealing_suite(*arguments: Argument) -> str:
    for argument in arguments:
        if argument.is_suite:
            return argument.name
    raise InputError("--reveal is recorded against a suite, so name the suite file in place of its dataset")


def _is_suite(path: Path) -> bool:
    if path.is_dir():
        return True
    if path.suffix.lower() not in (".yaml", ".yml") or not path.is_file():
        return False
    return any(re.match(r"""["']?dataset["']?\s*:""", line) for line in LocalFile(path, str(path)).lines())
