"""The cases that the page shows in full: what was asked, what was wanted and what each side said."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from ...schemas.results import ListedCase
from ...schemas.values import digest
from ...store.thinking import thinking_apart
from ...store.workspace import Workspace
from .figures import sides
from .marking import Stretch, laid_out, marked
from .outline import Group
from .records import Records
from .transcripts import Excerpt, excerpt, read_steps

MAX_CHARACTERS = 4000
MAX_SOURCES = 8
_MAX_ITEMS = 20

# Long values are cut in SQL, so that they never reach Python's memory.
_CASES = f"""
    SELECT case_id, left(question, {MAX_CHARACTERS + 1}) AS question, left(messages, {MAX_CHARACTERS + 1}) AS messages,
           left(turns[1], {MAX_CHARACTERS + 1}) AS first_turn,
           list_transform(
               list_concat(
                   list_filter(context, lambda passage: list_contains(relevant_ids, passage.id)),
                   list_filter(context, lambda passage: NOT list_contains(relevant_ids, passage.id))
               )[:{MAX_SOURCES}],
               lambda passage: {{
                   'id': passage.id, 'text': left(passage.text, {MAX_CHARACTERS + 1}),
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
            FROM grades JOIN shown USING (case_id) WHERE run_id = $run GROUP BY case_id, trial, is_fix
        )
        ORDER BY list_position(['pass', 'undecided', 'fail'], result) * if($side = 'candidate' OR is_fix, -1, 1), trial
    )
    SELECT case_id, trial, status, left(error, {MAX_CHARACTERS + 1}) AS error,
           result AS outcome, reused_from,
           left(parts.rest, {MAX_CHARACTERS}) AS text, greatest(length(parts.rest) - {MAX_CHARACTERS}, 0) AS cut,
           left(parts.thinking, {MAX_CHARACTERS + 1}) AS thinking
    FROM (SELECT *, {{parts}} AS parts FROM outputs JOIN chosen USING (case_id, trial) WHERE run_id = $run)
"""


@dataclass
class Example:
    kind: str
    listed: ListedCase
    case: dict[str, Any]
    outputs: dict[str, dict[str, Any]]
    """By side. A side that was not asked the case is absent."""

    @property
    def spans(self) -> dict[str, list[Stretch]]:
        texts = {side: laid_out(output["text"]) for side, output in self.outputs.items() if output["text"] is not None}
        if len(texts) == 2:
            return dict(zip(texts, marked(*texts.values()), strict=True))
        return {side: [Stretch(text, False)] for side, text in texts.items()}

    @cached_property
    def excerpt(self) -> Excerpt | None:
        before, now = (self.outputs.get(side, {}).get("steps", []) for side in ("baseline", "candidate"))
        return excerpt(before, now) if before or now else None


def anchor(case_id: str) -> str:
    return "case-" + (case_id if re.fullmatch(r"[\w.-]{1,80}", case_id, re.ASCII) else digest(case_id))


def read_cases(space: Workspace, cases: str) -> dict[str, dict[str, Any]]:
    """What a page shows of those rows of the `cases` table, by id."""
    space.run(_SOME_OF)
    return {row["case_id"]: row for row in space.rows(f"{_CASES} FROM {cases}")}


def read_examples(records: Records, wanted: list[tuple[Group, ListedCase]]) -> list[Example]:
    if not wanted:
        return []
    space = records.space
    shown = {"case_id": [case.id for _, case in wanted], "is_fix": [group.kind == "fix" for group, _ in wanted]}
    space.attach_rows("shown", pa.table(shown))
    cases = read_cases(space, "cases SEMI JOIN shown USING (case_id)")
    chosen = _OUTPUTS.format(
        outcome=records.outcome, parts=thinking_apart(space, "outputs SEMI JOIN shown USING (case_id)")
    )
    outputs = {
        side: {row["case_id"]: row for row in space.rows(chosen, run=run.run_id, side=side)}
        for side, run in sides(records.comparison).items()
    }
    for side, run in sides(records.comparison).items():
        trials = {case_id: output["trial"] for case_id, output in outputs[side].items()}
        for case_id, steps in read_steps(records, run.run_id, trials).items():
            outputs[side][case_id]["steps"] = steps
    return [
        Example(
            group.kind, case, cases[case.id], {side: own[case.id] for side, own in outputs.items() if case.id in own}
        )
        for group, case in wanted
    ]
