"""TREC's relevance judgments as cases. A topic's id stands in for its question."""

from typing import Any

import pyarrow as pa

from ...schemas.errors import InputError
from ...schemas.tables.datasets import CASES
from ...schemas.values import as_text
from ...store.workspace import Workspace
from ..display.progress import log
from ..display.wording import count, some
from ..readers.files import LocalFile, fetched
from ..readers.trec import attach_qrels
from .canonical import UNSET_LABELS

_FROM_THE_FILE = ["case_id", "question", "relevant_ids", "judgments", "input_hash", "content_hash"]
_HASHED = ", ".join(f'{name}: "{name}"' for name, value in UNSET_LABELS.items() if value is not None)

# The hashes are those of canonical.py, and a test holds them to it.
_CASES = """
WITH topics AS (
    SELECT topic, list_sort(list({{id: document, grade: grade::BIGINT}})) AS listed FROM {qrels} GROUP BY topic
),
judged AS (
    SELECT topic, list_filter(listed, lambda judgment, n: n = 1 OR judgment <> listed[n - 1]) AS judgments FROM topics
)
SELECT topic AS case_id, topic AS question, judgments,
       [judgment.id FOR judgment IN judgments IF judgment.grade > 0] AS relevant_ids, {unset}.*,
       sha256(to_json({{
           case_id: case_id, question: question, messages: messages, context: context, vars: vars, scope: scope
       }}))[:32] AS input_hash,
       sha256(to_json({{input_hash: input_hash, {hashed}}}))[:32] AS content_hash
FROM judged, {unset}
"""


def stage_qrels(space: Workspace, view: str, file: LocalFile) -> None:
    """Make a table of the `cases` table's columns."""
    qrels = attach_qrels(space, file)
    # DuckDB spells a control character's escape in its own way, which would give the case another hash.
    for (line,) in space.run(
        rf"SELECT line FROM {qrels} WHERE regexp_matches(topic || document, '[\x00-\x1f]') LIMIT 1"
    ):
        raise InputError(f"{file.name}, line {line}: an id holds a control character")
    unset = pa.Table.from_pylist([UNSET_LABELS | {"context": []}], CASES.arrow_schema).drop_columns(_FROM_THE_FILE)
    space.attach_rows(f"{view}_unset", unset)
    cases = _CASES.format(qrels=qrels, unset=f"{view}_unset", hashed=_HASHED)
    space.run(f"CREATE TEMP TABLE {view} AS SELECT {', '.join(CASES.arrow_schema.names)} FROM ({cases})")
    if space.value(f"SELECT bool_or(list_unique([each.id FOR each IN judgments]) < len(judgments)) FROM {view}"):
        _refuse_two_grades(space, qrels, file)


def _refuse_two_grades(space: Workspace, qrels: str, file: LocalFile) -> None:
    for topic, document, (first, last) in space.run(f"""
        SELECT topic, document, list_sort([arg_min(line, grade), arg_max(line, grade)]) FROM {qrels}
        GROUP BY ALL HAVING min(grade) < max(grade) ORDER BY ALL LIMIT 1
    """):
        raise InputError(f"{file.name}: lines {first} and {last} give '{document}' two grades for topic '{topic}'")


class Judgments:
    """A qrels file for the questions of another, which as in BEIR may hold those of other splits too."""

    def __init__(self, space: Workspace, location: str) -> None:
        with fetched(location) as file:
            qrels, self._name = attach_qrels(space, file), file.name
            _refuse_two_grades(space, qrels, file)
        self._grades: dict[str, dict[str, int]] = {}
        for topic, document, grade in space.run(f"SELECT topic, document, grade FROM {qrels}"):
            self._grades.setdefault(topic, {})[document] = grade
        self._unasked, self._unjudged = set(self._grades), 0

    def add_to(self, case: dict[str, Any]) -> bool:
        """False for a case that the file does not judge."""
        if case.get("relevant_ids") is not None:
            raise ValueError("relevant_ids: come from 'qrels', so list this column under 'ignore'")
        if (topic := str(as_text(case.get("id"))).strip()) not in self._grades:
            self._unjudged += 1
            return False
        case["relevant_ids"] = self._grades[topic]
        self._unasked.discard(topic)
        return True

    def account_for(self, questions: LocalFile) -> None:
        if lacking := sorted(self._unasked):
            raise InputError(
                f"{self._name} judges {count(len(lacking), 'topic')} that {questions.name} lacks: "
                f"{some(lacking, len(lacking), 5)}; a topic is a case's id"
            )
        if self._unjudged:
            left_out = count(self._unjudged, "row")
            log.warning("%s: left out %s that %s does not judge.", questions.name, left_out, self._name)
