"""The suite that a call's arguments add up to."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import ErrorDetails

from ..lib.readers.problems import explain
from ..lib.suites.loading import SuiteFile, load_suite, suite_from
from ..lib.systems.host import GIVEN
from ..schemas.errors import InputError
from ..schemas.plans import PROMOTED
from ._arguments import Arguments, Check, Function, Location, System
from ._cases import location_of
from ._identity import hash_of, name_of

NO_SUITE_FILE = "passline.api"
"""Paths in the arguments are relative to the working folder, as if this file were there."""

_OF_A_SUITE = ("cases", "columns", "checks", "name", "output", "gates")


class GivenSuite:
    def __init__(self, suite: Location | None, given: Arguments, scratch: Path) -> None:
        self.functions: dict[str, Function] = {}
        """By the references that stand for them in the settings."""
        self.file = self._loaded(suite, given) if suite is not None else self._made(given, scratch)
        named = set(self.file.systems)
        self.candidate = self._system(given["system"], "system")
        self.baseline = None if (baseline := given.get("baseline")) is None else self._system(baseline, "baseline")
        self.has_no_file = suite is None or self.file.systems.keys() != named
        if suite is None and isinstance(given["system"], str):
            raise InputError("system: a name needs a suite's path; give a function, or a system's settings")

    def _loaded(self, suite: Location, given: Arguments) -> SuiteFile:
        if not isinstance(suite, str | os.PathLike):
            raise InputError(f"suite: should be a path, not a {type(suite).__name__}; pass cases as cases=…")
        # Its runs would be compared with others under the suite's name, as if they had met the same test.
        if replaced := [key for key in _OF_A_SUITE if given.get(key) is not None]:
            raise InputError(f"{replaced[0]}: the suite has its own; give either a suite, or cases and checks")
        return load_suite(os.fspath(suite))

    def _made(self, given: Arguments, scratch: Path) -> SuiteFile:
        cases, checks = given.get("cases"), given.get("checks")
        if cases is None:
            raise InputError("Give a suite's path, or cases and checks")
        if not checks or isinstance(checks, str) or not isinstance(checks, Sequence):
            raise InputError("checks: give a list of functions or settings, such as [{'type': 'required_facts'}]")
        dataset, columns = location_of(cases, scratch), given.get("columns")
        written = {
            "name": given.get("name") or "adhoc",
            "dataset": {"path": dataset, "columns": columns} if columns else dataset,
            "checks": [self._check(check, number) for number, check in enumerate(checks, 1)],
        } | {key: value for key in ("output", "gates") if (value := given.get(key)) is not None}
        return suite_from(written, Path.cwd() / NO_SUITE_FILE, None, _refusal)

    def _check(self, check: Check, number: int) -> Any:
        settings = {"function": check} if callable(check) else check
        if not isinstance(settings, Mapping):
            raise InputError(f"checks[{number - 1}]: should be a function or settings, such as {{'type': {check!r}}}")
        if (isinstance(judge := settings.get("judge"), Mapping) and callable(judge.get("function"))) or callable(judge):
            raise InputError(
                f"checks[{number - 1}]: a judge is calibrated apart from a run; name it as 'module:function'"
            )
        if not callable(function := settings.get("function")):
            return dict(settings)
        name = settings.get("name") or name_of(function) or f"check-{number}"
        reference = f"{GIVEN}check.{re.sub(r'[^0-9A-Za-z]', lambda sign: f'_{ord(sign[0])}_', str(name))}"
        self.functions[reference] = function
        return {"type": "python", **settings, "name": name, "function": reference}

    def _system(self, system: System, argument: str) -> str:
        """Its name."""
        if isinstance(system, str):
            return system
        settings = {"function": system} if callable(system) else system
        if not isinstance(settings, Mapping):
            raise InputError(
                f"{argument}: should be a function, a system's settings or a name, not a {type(system).__name__}"
            )
        settings = dict(settings)
        name = str(settings.pop("name", None) or name_of(settings.get("function")) or argument)
        while name in (*self.file.systems, PROMOTED):
            name += f"-{argument}"
        if "function" in settings:
            settings = {"type": "python"} | self._referring(settings)
        if isinstance(tools := settings.get("tools"), list):
            settings["tools"] = [self._referring(tool) if isinstance(tool, Mapping) else tool for tool in tools]
        if "type" not in settings:
            raise InputError(f"{argument}: settings need a 'type', or a 'function'")
        self.file = replace(self.file, systems=self.file.systems | {name: settings})
        return name

    def _referring(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The reference changes with the function, so that an edited one is neither resumed nor reused."""
        if not callable(function := settings.get("function")):
            return dict(settings)
        reference = f"{GIVEN}{name_of(function) or 'function'}.{hash_of(function)}"
        while self.functions.setdefault(reference, function) != function:
            reference += "_"
        return {**settings, "function": reference}


def _refusal(errors: list[ErrorDetails]) -> InputError:
    return InputError("\n".join(map(explain, errors)))
