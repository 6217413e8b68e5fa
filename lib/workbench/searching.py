"""Finding the cases that hold some words, in what was asked, wanted, answered or found wrong."""

from collections.abc import Callable
from functools import cached_property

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
_MOST_BYTES_HELD = 30_000_000
"""Of the Parquet files. The text of larger ones is read anew for each search."""
_TEXTS: list[tuple[Table, list[str], str]] = [
    (CASES, _OF_A_CASE, "true"),
    (OUTPUTS, [_UNESCAPED, "error", "reasoning"], "true"),
    (GRADES, ["reason", "expected", "actual"], "outcome IN ('fail', 'uncertain', 'error')"),
    (STEPS, ["text", "name", "arguments", "result"], "true"),
]


class Search:
    """Upper and lower case are the same."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._space = tables, tables.space
        self._words: list[str] = []

    def find(self, words: list[str]) -> Relation:
        """The stored `case_id` of each case that has them all. The last answer is kept, for its further pages."""
        if words != self._words:
            self._words = []
            self._find({f"word_{number}": word for number, word in enumerate(words)})
            self._words = words
        return "found"

    def _find(self, words: dict[str, str]) -> None:
        tables, run = self._tables, self._space.run
        # What redaction puts in, such as [EMAIL], is not in the stored text.
        as_stored = [name for name, word in words.items() if not (tables.redactor and "[" in word)]
        run(f"CREATE OR REPLACE TEMP TABLE found AS {_holding(self._stored_texts, as_stored)}", **words)
        if tables.redactor:
            # A match in what was redacted would tell what it was. Redaction is slow, so only the matches get it.
            shown = _holding(f"({self._texts(lambda table: tables.only(table, 'found'))})", list(words))
            run(
                f"DELETE FROM found WHERE case_id NOT IN (SELECT case_id FROM {tables.ids} WHERE shown_id IN ({shown}))",
                **words,
            )

    @cached_property
    def _stored_texts(self) -> Relation:
        kind = "TABLE" if self._space.stored_bytes < _MOST_BYTES_HELD else "VIEW"
        self._space.run(f"CREATE TEMP {kind} texts AS {self._texts(lambda table: f'stored_{table.name}')}")
        return "texts"

    def _texts(self, rows: Callable[[Table], Relation]) -> str:
        return " UNION ALL ".join(
            f"SELECT case_id, {_FOLDED.format(_joined(parts))} AS text FROM {rows(table)} WHERE {condition}"
            for table, parts, condition in _TEXTS
            if table is not STEPS or self._tables.has_steps
        )


def _holding(texts: Relation, words: list[str]) -> str:
    has_all = " AND ".join(f"bool_or(contains(text, {_FOLDED.format(f'${name}')}))" for name in words)
    return f"SELECT case_id FROM {texts} GROUP BY case_id HAVING {has_all or 'true'}"


def _joined(parts: list[str]) -> str:
    return f"concat_ws(chr(10), {', '.join(parts)})"
