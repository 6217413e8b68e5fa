"""The `python` check: a user's function, known to load, and what it returns for each output."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ....schemas.checks import Python
from ....schemas.errors import InputError
from ....schemas.suite import Suite
from ..apart.running import Job
from . import Occasion, Preparation, Prepared
from .own_query import COLUMNS

_JSON_COLUMNS = (
    *("value", "expected", "messages", "vars", "scope"),
    *("tool_results", "expected_tools", "turn_labels", "metadata"),
)
_PARSED = {name: f"{name}::JSON" for name in _JSON_COLUMNS} | {
    name: f"""[struct_update(each, arguments := coalesce(strict_json(each.arguments), to_json(each.arguments)))
               FOR each IN {name}]"""
    for name in ("tool_calls", "transcript")
}
_ROW = "to_json(struct_pack({}))".format(", ".join(f"{name} := {_PARSED.get(name, name)}" for name in COLUMNS.names))


class OwnFunction(Preparation):
    replaces = ("path",)
    reads = _ROW

    def __init__(self, check: Python, suite: Suite) -> None:
        super().__init__(check, suite)
        folder, place = Path(check.path).resolve(), f"The function {check.function} of the check '{check.name}'"
        if not folder.is_dir():
            raise InputError(f"{place}: the path {folder} is not a folder")
        job = Job(check.function, check.timeout_s, check.params, str(folder))
        described = job.describe()
        if fault := described.get("fault"):
            raise InputError(
                f"{place} cannot be loaded from {folder}, to be called with one dict and the 'params': it {fault}"
            )
        found = described["value"]
        top = check.function.partition(":")[0].partition(".")[0]
        is_there = any((folder / file).exists() for file in (f"{top}.py", f"{top}/__init__.py"))
        if is_there and not Path(found["entry"] or "").is_relative_to(folder):
            raise InputError(f"{place}: Python has a module '{top}' of its own; rename yours")
        self._strings = set(found["strings"])
        self._job = replace(job, sources={name: module["hash"] for name, module in found["modules"].items()})

    def content(self) -> dict[str, Any]:
        return {"sources": self._job.sources}

    def names(self) -> set[str]:
        return self._strings

    def reads_calls(self) -> bool:
        return bool(self._strings & {"tool_calls", "transcript"})

    def run(self, occasion: Occasion) -> Prepared:
        return Prepared({"results": self._job.results(occasion.subjects.space, occasion.subjects.graded, _ROW)})


PREPARATION = OwnFunction
