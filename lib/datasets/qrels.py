"""TREC's relevance judgments as cases. A topic's id stands in for its question."""

from ...schemas.errors import InputError
from ...store.workspace import Workspace
from ..readers.files import LocalFile
from ..readers.trec import attach_qrels

# The hashes are those of canonical.py, and a test holds them to it.
_CASES = r"""
WITH topics AS (
    SELECT topic, list_sort(list({id: document, grade: grade::BIGINT})) AS listed FROM qrels GROUP BY topic
),
judged AS (
    SELECT topic, list_filter(listed, lambda judgment, n: n = 1 OR judgment <> listed[n - 1]) AS judgments FROM topics
)
SELECT topic AS case_id, topic AS question, NULL::VARCHAR AS messages, []::STRUCT(id VARCHAR, text VARCHAR)[] AS context,
       NULL::VARCHAR AS vars, NULL::VARCHAR AS scope, NULL::VARCHAR AS expected, NULL::VARCHAR[] AS answers,
       [judgment.id FOR judgment IN judgments IF judgment.grade > 0] AS relevant_ids, judgments,
       []::VARCHAR[][] AS required_facts, []::VARCHAR[][] AS forbidden_claims, 'answer' AS behavior,
       NULL::VARCHAR[] AS allowed_ids, NULL::VARCHAR AS policy_version, NULL::VARCHAR AS category,
       NULL::VARCHAR AS language, []::VARCHAR[] AS tags, NULL::VARCHAR AS case_group, 'regression' AS split,
       false AS critical, NULL::VARCHAR AS labelled_by, []::VARCHAR[] AS reviewed_by,
       sha256(to_json({
           case_id: case_id, question: question, messages: messages, context: context, vars: vars, scope: scope
       }))[:32] AS input_hash,
       sha256(to_json({
           input_hash: input_hash, relevant_ids: relevant_ids, judgments: judgments, required_facts: required_facts,
           forbidden_claims: forbidden_claims, behavior: behavior, tags: tags, split: split, critical: critical,
           reviewed_by: reviewed_by
       }))[:32] AS content_hash
FROM judged
"""


def stage_qrels(space: Workspace, view: str, file: LocalFile) -> int:
    """Make a table of the `cases` table's columns. Returns how many cases it has."""
    attach_qrels(space, file)
    # DuckDB spells a control character's escape in its own way, which would give the case another hash.
    for (line,) in space.run(r"SELECT line FROM qrels WHERE regexp_matches(topic || document, '[\x00-\x1f]') LIMIT 1"):
        raise InputError(f"{file.name}, line {line}: an id holds a control character")
    space.run(f"CREATE TEMP TABLE {view} AS {_CASES}")
    for (topic,) in space.run(f"""
        SELECT case_id FROM {view} WHERE list_unique([judgment.id FOR judgment IN judgments]) < len(judgments) ORDER BY 1 LIMIT 1
    """):
        twice = (
            "SELECT document, list_sort([arg_min(line, grade), arg_max(line, grade)]) FROM qrels WHERE topic = $topic"
        )
        document, (first, last) = space.run(f"{twice} GROUP BY 1 HAVING min(grade) < max(grade)", topic=topic)[0]
        raise InputError(f"{file.name}: lines {first} and {last} give '{document}' two grades for topic '{topic}'")
    return space.value(f"SELECT count(*) FROM {view}")
