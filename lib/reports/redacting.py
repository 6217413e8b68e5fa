"""Redaction for a suite's reports. The stored tables keep what was asked and answered."""

import re
from functools import lru_cache
from typing import Any

from ...schemas.results import Comparison
from ...schemas.tables.table import Table
from ...store.workspace import Workspace
from ..redaction.redactor import Redactor

_OWN = {
    "comparison_id",
    "run_id",
    "dataset_version",
    "grader_version",
    "suite",
    "system",
    "report",
    "versions",
    "checks",
}
_OWN |= {"check", "name", "judge_version", "rubric_version", "calibration_id", "open_state", "reviews", "verdict"}
_OWN |= {"prompt_hash", "history", "against", "cause"}
_LABELS = {"id", "seen_ids", "names", "category"}
# Grading cuts long values short, and half of a detail is no longer found.
_CUT_DETAIL = re.compile(r"(?:[^\s@]{0,64}@\S{0,64}|[+(]?\d[\w ().:-]{0,40}?(?<=\d)[ .-]?|[\w-]{12,200})…")

_EACH = "list_transform({column}, lambda item: %s)"
_COLUMNS = {
    **dict.fromkeys(("case_id", "category"), "redact_label({column})"),
    **dict.fromkeys(("question", "messages", "vars", "scope", "expected"), "redact({column})"),
    **dict.fromkeys(("actual", "reason", "output", "error", "reasoning"), "redact({column})"),
    **dict.fromkeys(("transcript", "text", "name", "arguments", "result"), "redact({column})"),
    **dict.fromkeys(("tool_results", "expected_tools", "turn_labels"), "redact({column})"),
    **dict.fromkeys(("required_facts", "forbidden_claims"), _EACH % "list_transform(item, lambda text: redact(text))"),
    **dict.fromkeys(("answers", "turns", "forbidden_tools"), _EACH % "redact(item)"),
    "relevant_ids": _EACH % "redact_label(item)",
    "context": _EACH % "struct_pack(id := redact_label(item.id), text := redact(item.text))",
}


def redacted_comparison(comparison: Comparison, redactor: Redactor) -> Comparison:
    def walk(value: Any, field: str) -> Any:
        if field in _OWN:
            return value
        if isinstance(value, dict):
            if field == "confusion":
                return {
                    redactor.label(key): {redactor.label(name): n for name, n in row.items()}
                    for key, row in value.items()
                }
            if field in ("judges", "preferences"):  # by a check's name, which may be spelled like a field of ours
                return {key: walk(item, "") for key, item in value.items()}
            is_by_label = field in ("categories", "classes")
            return {redactor.label(key) if is_by_label else key: walk(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [walk(item, field) for item in value]
        if isinstance(value, str):
            return redactor.label(value) if field in _LABELS else _text(redactor, value)
        return value

    redacted = Comparison.model_validate(walk(comparison.model_dump(), ""))
    # A system's settings have the user's keys, which may be spelled like any of ours.
    for run in filter(None, (redacted.candidate, redacted.baseline)):
        run.settings = redactor.value(run.settings)
    return redacted


def define_redaction(space: Workspace, redactor: Redactor) -> None:
    text, label = lru_cache(1024)(lambda text: _text(redactor, text)), lru_cache(100_000)(redactor.label)
    space.define_function("redact", lambda value: text(value))
    space.define_function("redact_label", lambda value: label(value))


def redacted_columns(table: Table) -> str:
    """A select list for the table. Text is redacted before the page cuts or compares it."""
    names = [name for name in table.arrow_schema.names if name in _COLUMNS]
    return f"* REPLACE ({', '.join(f'{_COLUMNS[name].format(column=name)} AS {name}' for name in names)})"


def _text(redactor: Redactor, text: str) -> str:
    redacted = redactor.text(text)
    return _CUT_DETAIL.sub("…", redacted) if "…" in redacted else redacted
