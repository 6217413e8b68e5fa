"""Finding the cases that hold some words, in what was asked, wanted, answered or found wrong."""

from collections.abc import Callable

from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import GRADES, OUTPUTS, STEPS
from ...schemas.tables.table import Table
from ...store.relations import Relation
from ..reports.tables import Tables

_LISTS = "turns", "answers", "relevant_ids", "forbidden_tools", "flatten(required_facts)", "flatten(forbidden_claims)"
_OF_A_CASE = [
    *("case_id", "category", "question", "messages", "vars", "scope", "expected", "expected_tools"),
    *(f"array_to_string({items}, chr(10))" for items in _LISTS),
    "array_to_string([passage.id || chr(10) || passage.text FOR passage IN context], chr(10))",
]
# JSON may spell any character as an escape, and the page shows the character.
_UNESCAPED = r"if(contains(output, '\u'), coalesce(try(json(output))::TEXT, output), output)"
_FOLDED = "replace(lower(nfc_normalize({})), 'ς', 'σ')"
_TEXTS: list[tuple[Table, list[str], str]] = [
    (CASES, _OF_A_CASE, "true"),
    (OUTPUTS, [_UNESCAPED, "error", "reasoning"], "true"),
    (GRADES, ["reason", "expected", "actual"], "outcome IN ('fail', 'uncertain', 'error')"),
    (STEPS, ["text", "name", "arguments", "result"], "true"),
]


def find_words(tables: Tables, words: list[str]) -> Relation:
    """The stored `case_id` of each case that has them all. Upper and lower case are the same."""
    space, given = tables.space, {f"word_{number}": word for number, word in enumerate(words)}

    def matching(rows: Callable[[Table], Relation], names: list[str]) -> str:
        texts = " UNION ALL ".join(
            f"SELECT case_id, {_FOLDED.format(_joined(parts))} AS text FROM {rows(table)} WHERE {condition}"
            for table, parts, condition in _TEXTS
            if table is not STEPS or tables.has_steps
        )
        has_all = " AND ".join(f"bool_or(contains(text, {_FOLDED.format(f'${name}')}))" for name in names)
        return f"SELECT case_id FROM ({texts}) GROUP BY case_id HAVING {has_all or 'true'}"

    # What redaction puts in, such as [EMAIL], is not in the stored text.
    as_stored = [name for name, word in given.items() if not (tables.redactor and "[" in word)]
    stored = matching(lambda table: f"stored_{table.name}", as_stored)
    space.run(f"CREATE OR REPLACE TEMP TABLE found AS {stored}", **given)
    if not tables.redactor:
        return "found"
    # A match in what was redacted would tell what it was. Redaction is slow, so only the matches are looked at again.
    shown = matching(lambda table: tables.only(table, "found"), list(given))
    space.run(
        f"CREATE OR REPLACE TEMP TABLE found_shown AS SELECT case_id FROM {tables.ids} WHERE shown_id IN ({shown})",
        **given,
    )
    return "found_shown"


def _joined(parts: list[str]) -> str:
    return f"concat_ws(chr(10), {', '.join(parts)})"
