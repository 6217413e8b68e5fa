-- The outputs that need a judge's verdict. checks/judge.sql decides the others without one.
WITH told AS (
    SELECT case_id, trial, answer, citations, answers,
           concat_ws(chr(10), nullif(array_to_string(list_transform(
               json_extract(messages, '$[*]'), lambda turn: (turn ->> 'role') || ': ' || (turn ->> 'content')
           ), chr(10)), ''), question) AS asked,
           -- A system that does its own retrieval shows its passages in the output.
           if(len(context) > 0, context, coalesce(list_filter(
               try(json_transform(json_extract(value, $retrieved), '[{"id": "VARCHAR", "text": "VARCHAR"}]')),
               lambda passage: passage.id IS NOT NULL AND passage.text IS NOT NULL
           ), [])) AS passages
    FROM subject
    WHERE NOT is_blank(answer) AND abstained IS NOT true AND (expected_behavior = 'answer' OR behavior IS DISTINCT FROM expected_behavior)
)
SELECT * RENAME (asked AS question, passages AS context) FROM told
WHERE CASE $sources::VARCHAR
    WHEN 'references' THEN len(answers) > 0
    WHEN 'cited' THEN len(passages) = 0 OR list_has_any(list_transform(passages, lambda passage: passage.id), citations)
    ELSE true
END
