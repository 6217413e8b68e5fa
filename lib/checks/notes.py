"""What grading finds that no grade shows: settings with no effect, and signs that outputs were not read as meant."""

import re
from collections.abc import Iterator

from ...schemas.checks import ToolCalls
from ...schemas.suite import Suite
from ...schemas.values import flattened, in_use
from ...store.holdout import may_show_sql
from ...store.relations import over
from ..display.wording import count, some
from .scopes import idle_values, within
from .subjects import Subjects, check_sql

_READ_IDS = {"retrieved", "citations"}
_READ_AROUND_MARKERS = {"stated", "claimed", "prose"}
_READ_BEHAVIOR = {"abstained", "behavior"}
_COLUMNS_SET_BY = {
    "citations": {"citations"},
    "retrieved": {"retrieved", "cited_chunks", "stated"},
    "document_id": _READ_IDS | {"stated"},
    "abstain": _READ_BEHAVIOR,
    "behavior": _READ_BEHAVIOR,
    "phrases.abstain": _READ_BEHAVIOR,
    "phrases.clarify": {"behavior"},
    "phrases.escalate": {"behavior"},
}


class Notes:
    def __init__(self, suite: Suite, columns_read: set[str]) -> None:
        """`columns_read` are the columns of `subject` that the suite's checks name."""
        self._layout, self._columns_read, self._checks = suite.output, columns_read, suite.checks
        self._reads_ids = bool(columns_read & _READ_IDS)
        self._holds_ids_to_labels = self._reads_ids and bool(
            columns_read & {"relevant_ids", "judgments", "allowed_ids"}
        )
        self._reads_claims = "forbidden_claims" in columns_read and suite.output.thinking == "drop"
        self._forbids_tools = any(check.type == "forbidden_tools" for check in suite.checks)
        self._narrowed = [check for check in suite.checks if isinstance(check, ToolCalls) and check.only]
        self._is_all_narrowed = 0 < len(self._narrowed) == sum(isinstance(check, ToolCalls) for check in suite.checks)

    @property
    def reads(self) -> str:
        """SQL that names the columns and macros that `on` uses."""
        return "\n".join(
            ["has_chunks"] * self._reads_ids
            + [check_sql("notes/near_ids")] * self._holds_ids_to_labels
            + [check_sql("notes/thought_claims")] * self._reads_claims
            + [check_sql("notes/idle_patterns")] * bool(self._narrowed)
            + [_idle_expectations()] * self._is_all_narrowed
        )

    def on(self, subjects: Subjects) -> Iterator[str]:
        yield from self._idle_settings()
        for check in self._checks:
            if check.when and (idle := list(idle_values(subjects, check))):
                yield f"No case has {some(idle[:5], len(idle))}, which `when` of the check {check.name} names."
        yield from self._on_references(subjects)
        if self._reads_ids and self._layout.document_id:
            yield from self._on_document_id(subjects)
        if self._holds_ids_to_labels:
            yield from self._on_near_ids(subjects)
        if self._reads_claims and subjects.may_have_thinking:
            yield from self._on_thinking(subjects)
        if self._forbids_tools and subjects.space.value(f"SELECT max(len(known_calls)) = 0 FROM {subjects.whole}"):
            yield "No output of this run shows a tool call, so forbidden_tools had none to look at."
        for check in self._narrowed:
            query = over(check_sql("notes/idle_patterns"), subject=subjects.graded)
            if idle := ", ".join(pattern for (pattern,) in subjects.space.run(query, only=check.only)):
                yield f"In this run, `only` of the check {check.name} matches no call, made or expected: {idle}."
        if self._is_all_narrowed:
            yield from self._on_idle_expectations(subjects)

    def _on_references(self, subjects: Subjects) -> Iterator[str]:
        types = {check.type for check in self._checks}
        if not (loose := next((check for check in self._checks if check.type in ("exact_match", "token_f1")), None)):
            return
        (found,) = subjects.space.run(over(check_sql("notes/loose_references"), subject=within(subjects, loose).whole))
        kinds = {"choice": '"A, B" for "B"', "number": "5 for -5, or 15 for 1.5"}
        if cases := {kind: number for kind, number in zip(kinds, found, strict=True) if number and kind not in types}:
            yield (
                f"The references of {count(sum(cases.values()), 'case')} are such that {loose.type} would accept "
                f"{', and '.join(map(kinds.__getitem__, cases))}. Use {' and '.join(f'{{type: {kind}}}' for kind in cases)}."
            )

    def _on_idle_expectations(self, subjects: Subjects) -> Iterator[str]:
        only = [pattern for check in self._narrowed for pattern in check.only or ()]
        ((cases, names),) = subjects.space.run(over(_idle_expectations(), subject=subjects.whole), only=only)
        if cases:
            which = f": {some(names[:5], len(names))}" if names else ""
            yield f"In {count(cases, 'case')} `only` leaves out an expected call, so nothing checks that it is made{which}."

    def _idle_settings(self) -> Iterator[str]:
        given = flattened(in_use(self._layout))
        for setting, columns in _COLUMNS_SET_BY.items():
            if setting == "citations" and self._layout.cites_inline:
                columns = columns | _READ_AROUND_MARKERS
            if setting in given and not columns & self._columns_read:
                yield f"output.{setting} has no effect, since no check reads what it sets."
        if self._layout.extract and not any(check.reads_extract() for check in self._checks):
            yield "output.extract has no effect, since every check reads the whole answer."
        if (
            self._layout.cites_inline
            and self._columns_read & _READ_AROUND_MARKERS
            and "citations" not in self._columns_read
        ):
            yield "No check reads the citations, so a marker that points at no source fails nothing; add {type: citations}."

    def _on_document_id(self, subjects: Subjects) -> Iterator[str]:
        if subjects.space.value(f"SELECT NOT bool_or(has_chunks) FROM {subjects.graded}"):
            yield "output.document_id has no effect, since it changes no id of this run."

    def _on_near_ids(self, subjects: Subjects) -> Iterator[str]:
        given = "coalesce(retrieved, []) || coalesce(citations, [])"
        if subjects.space.value(f"SELECT avg(list_has_any({given}, labelled_ids)::INT) >= 0.5 FROM {subjects.graded}"):
            return  # the usual case, which is spared the search
        query = check_sql("notes/near_ids").replace("{may_show}", may_show_sql())
        ((meeting, near, pair),) = subjects.space.run(over(query, subject=subjects.graded))
        if near > meeting:
            example = f" ('{pair[0][:80]}' and '{pair[1][:80]}')" if pair else ""
            yield (
                f"In {count(near, 'case')} no retrieved or cited id is among the labels, but one would be under a "
                f"prefix{example}. {_advice(*pair or ('', ''))}."
            )

    def _on_thinking(self, subjects: Subjects) -> Iterator[str]:
        if outputs := subjects.space.value(over(check_sql("notes/thought_claims"), subject=subjects.graded)):
            yield (
                f"The inline thinking of {count(outputs, 'output')} has a forbidden claim, and is not graded. "
                "If your users see it, set output.thinking: keep."
            )


def _idle_expectations() -> str:
    return check_sql("notes/idle_expectations").replace("{may_show}", may_show_sql())


def _advice(id: str, label: str) -> str:
    if len(label) > len(id):
        return "Labels are taken as they are written, so they should name what the ids name"
    separator = id[len(label) :][:1] if id.startswith(label) else ""
    if re.fullmatch(r"[#/:@|_. -]", separator) and separator not in label:
        return f"If the ids are chunks of the labelled documents, set output.document_id: '^[^{separator}]+'"
    return "Set output.document_id to a pattern that finds the document's id in a chunk's"
