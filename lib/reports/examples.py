"""The cases that the page shows in full: what was asked, what was wanted and what each side said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from ...schemas.results import Finding, ListedCase
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import GRADES, OUTPUTS
from ...schemas.values import digest
from ...store.thinking import thinking_apart
from ...store.workspace import Workspace
from .marking import Gap, Stretch, fitted, laid_out, marked
from .room import ALONE, IN_A_LIST, Room
from .tables import Tables
from .transcripts import Excerpt, excerpt, read_steps

MAX_CHARACTERS = 4000
MAX_READ = ALONE.output
"""Of an output. Its difference may lie far beyond what there is room to show."""
_MAX_ITEMS = 20
_CASES_AT_ONCE = 500

# Long values are cut in SQL, so that they never reach Python's memory.
_CASES = f"""
    SELECT case_id, left(question, {MAX_CHARACTERS + 1}) AS question, left(messages, {MAX_CHARACTERS + 1}) AS messages,
           left(turns[1], {MAX_CHARACTERS + 1}) AS first_turn,
           list_transform(
               list_concat(
                   list_filter(context, lambda passage: list_contains(relevant_ids, passage.id)),
                   list_filter(context, lambda passage: NOT list_contains(relevant_ids, passage.id))
               )[:$sources],
               lambda passage: {{
                   'id': passage.id,
                   'text': left(passage.text, {MAX_CHARACTERS}) || if(length(passage.text) > {MAX_CHARACTERS}, '…', ''),
                   'relevant': list_contains(relevant_ids, passage.id)
               }}
           ) AS sources,
           len(context) AS source_count, critical, split, language,
           {{
               'Should': nullif(behavior, 'answer'),
               'Expected': left(expected, {MAX_CHARACTERS + 1}),
               'Accepted': some_of(answers),
               'Must say': some_of(list_transform(required_facts, lambda fact: array_to_string(fact, ' / '))),
               'Must not say': some_of(list_transform(forbidden_claims, lambda fact: array_to_string(fact, ' / '))),
               'Must call': left(expected_tools, {MAX_CHARACTERS + 1}),
               'Must not call': some_of(forbidden_tools),
               'Relevant': some_of(relevant_ids),
               'Scope': left(scope, {MAX_CHARACTERS + 1}),
               'Variables': left(vars, {MAX_CHARACTERS + 1})
           }} AS labels
"""
_SOME_OF = f"""
    CREATE OR REPLACE TEMP MACRO some_of(items) AS nullif(
        concat(
            left(array_to_string(items[:{_MAX_ITEMS}], ' · '), {MAX_CHARACTERS + 1}),
            if(len(items) > {_MAX_ITEMS}, format(' and {{}} more', len(items) - {_MAX_ITEMS}), '')
        ), ''
    )
"""
# Of several trials, the one that shows the change: the baseline's pass beside the candidate's failure, or for a fix the reverse.
_OUTPUTS = f"""
    WITH chosen AS (
        SELECT DISTINCT ON (case_id) case_id, trial, result
        FROM (
            SELECT case_id, trial, is_fix, {{outcome}} AS result
            FROM shown_grades JOIN shown USING (case_id) WHERE run_id = $run GROUP BY case_id, trial, is_fix
        )
        ORDER BY trial IS DISTINCT FROM $trial,
                 list_position(['pass', 'undecided', 'fail'], result) * if($side = 'candidate' OR is_fix, -1, 1), trial
    )
    SELECT case_id, trial, status, left(error, {MAX_CHARACTERS + 1}) AS error,
           result AS outcome, reused_from, left(parts.rest, {MAX_READ}) AS text, hash(parts.rest) AS whole,
           greatest(length(parts.rest) - {MAX_READ}, 0) AS cut, left(parts.thinking, {MAX_CHARACTERS + 1}) AS thinking
    FROM (SELECT *, {{parts}} AS parts FROM shown_outputs JOIN chosen USING (case_id, trial) WHERE run_id = $run)
"""
_FINDINGS = """
    SELECT DISTINCT ON (case_id, check_name) case_id, check_name AS "check", outcome,
           left(reason, 601) AS reason, left(expected, 401) AS expected, left(actual, 401) AS actual
    FROM shown_grades JOIN shown USING (case_id)
    WHERE run_id = if(is_fix, $baseline, $candidate) AND outcome IN ('fail', 'uncertain', 'error') AND NOT {is_silent}
    ORDER BY case_id, check_name, outcome <> 'fail', trial
"""


@dataclass
class Example:
    kind: str
    listed: ListedCase
    case: dict[str, Any]
    room: Room
    result: dict[str, Any]
    """The candidate's, with the columns of results.sql."""
    outputs: dict[str, dict[str, Any]]
    """By side. A side that was not asked the case is absent."""
    faults: list[dict[str, Any]] = field(default_factory=list)
    """The grades that did not pass: the baseline's for a fix, else the candidate's."""

    @property
    def failed(self) -> list[str]:
        """Every check that the candidate fails, whether or not the baseline did."""
        return [] if self.kind == "fix" else [fault["check"] for fault in self.faults if fault["outcome"] == "fail"]

    @property
    def findings(self) -> list[Finding]:
        """Those that changed come first. They may be from a further trial, which the run does not hold."""
        found = {finding.check: finding for finding in self.listed.findings}
        for fault in sorted(self.faults, key=lambda fault: fault["check"] not in self.listed.checks):
            found.setdefault(fault["check"], Finding.model_validate(fault))
        return list(found.values())

    @property
    def spans(self) -> dict[str, list[Stretch | Gap]]:
        texts = {side: laid_out(output["text"]) for side, output in self.outputs.items() if output["text"] is not None}
        is_compared = len(set(texts.values())) == 2
        whole = marked(*texts.values()) if is_compared else [[Stretch(text, False)] for text in texts.values()]
        return {side: fitted(spans, self.room.output, is_compared) for side, spans in zip(texts, whole, strict=True)}

    @property
    def differs_unseen(self) -> bool:
        """Whether the outputs part only beyond what was read of them."""
        texts, wholes = ({output[name] for output in self.outputs.values()} for name in ("text", "whole"))
        return len(texts) < len(wholes)

    @cached_property
    def excerpt(self) -> Excerpt | None:
        before, now = (self.outputs.get(side, {}).get("steps", []) for side in ("baseline", "candidate"))
        return excerpt(before, now, self.room) if before or now else None


def anchor(case_id: str) -> str:
    return "case-" + (case_id if re.fullmatch(r"[\w.-]{1,80}", case_id, re.ASCII) else digest(case_id))


def read_cases(space: Workspace, cases: str, room: Room = IN_A_LIST) -> dict[str, dict[str, Any]]:
    """What a page shows of those rows of the `cases` table, by id."""
    space.run(_SOME_OF)
    return {row["case_id"]: row for row in space.rows(f"{_CASES} FROM {cases}", sources=room.sources)}


def read_examples(
    tables: Tables, wanted: list[tuple[str, ListedCase]], room: Room = IN_A_LIST, trial: int | None = None
) -> Iterator[Example]:
    """Each case is given with its kind of change. They are read as they are taken, since a page may fill early."""
    for start in range(0, len(wanted), _CASES_AT_ONCE):
        yield from _read(tables, wanted[start : start + _CASES_AT_ONCE], room, trial)


def _read(tables: Tables, wanted: list[tuple[str, ListedCase]], room: Room, trial: int | None) -> list[Example]:
    space, runs = tables.space, {side: run.run_id for side, run in tables.shown.sides.items()}
    shown = {"case_id": [case.id for _, case in wanted], "is_fix": [kind == "fix" for kind, _ in wanted]}
    space.attach_rows("shown", pa.table(shown))
    ids = f"(SELECT case_id FROM {tables.ids} WHERE shown_id IN (SELECT case_id FROM shown))"
    space.run(f"CREATE OR REPLACE TEMP TABLE shown_ids AS FROM {ids if tables.redactor else 'shown'}")
    for table in (CASES, OUTPUTS, GRADES):
        space.run(f"CREATE OR REPLACE TEMP TABLE shown_{table.name} AS FROM {tables.only(table, 'shown_ids')}")
    cases = read_cases(space, "shown_cases", room)
    results = {row["case_id"]: row for row in space.rows(f"FROM {tables.results('shown_grades', 'shown_cases')}")}
    examples = {case.id: Example(kind, case, cases[case.id], room, results[case.id], {}) for kind, case in wanted}
    for kind, case in wanted:  # a critical check may have failed in a further trial
        results[case.id]["is_critical"] |= kind != "fix" and not {*case.checks}.isdisjoint(tables.critical_checks)
    chosen = _OUTPUTS.format(outcome=tables.outcome, parts=thinking_apart(space, "shown_outputs"))
    for side, run_id in runs.items():
        outputs = {row["case_id"]: row for row in space.rows(chosen, run=run_id, side=side, trial=trial)}
        steps = read_steps(tables, "shown_ids", run_id, {id: output["trial"] for id, output in outputs.items()}, room)
        for case_id, output in outputs.items():
            examples[case_id].outputs[side] = output | {"steps": steps.get(case_id, [])}
    for fault in space.rows(_FINDINGS.format(is_silent=tables.is_silent), **{"baseline": ""} | runs):
        examples[fault["case_id"]].faults.append(fault)
    return list(examples.values())
