"""TREC's relevance judgments as cases. A topic's id stands in for its question."""

import pyarrow as pa

from ...schemas.errors import InputError
from ...schemas.tables.datasets import CASES
from ...store.workspace import Workspace
from ..readers.files import LocalFile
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


def stage_qrels(space: Workspace, view: str, file: LocalFile) -> int:
    """Make a table of the `cases` table's columns. Returns how many cases it has."""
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
    for (topic,) in space.run(f"""
        SELECT case_id FROM {view} WHERE list_unique([judgment.id FOR judgment IN judgments]) < len(judgments) ORDER BY 1 LIMIT 1
    """):
        twice = f"SELECT document, list_sort([arg_min(line, grade), arg_max(line, grade)]) FROM {qrels} WHERE topic = $topic"
        document, (first, last) = space.run(f"{twice} GROUP BY 1 HAVING min(grade) < max(grade)", topic=topic)[0]
        raise InputError(f"{file.name}: lines {first} and {last} give '{document}' two grades for topic '{topic}'")
    return space.value(f"SELECT count(*) FROM {view}")
