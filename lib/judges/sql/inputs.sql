-- What a judge is shown of each row of `to_judge`: case_id, trial, question, answer, context, citations, answers and rubric.
-- For a rubric that reads the transcript, `context` has its steps. With no source, the answer is held against the rubric.
WITH shown AS (
    SELECT case_id, trial, question, answer,
           coalesce(CASE $sources::VARCHAR
               WHEN 'context' THEN context
               WHEN 'transcript' THEN context
               WHEN 'cited' THEN list_filter(context, lambda passage: list_contains(citations, passage.id))
               WHEN 'references' THEN list_transform(answers, lambda text, number: {id: 'reference-' || number, text: text})
               WHEN 'question' THEN [{id: 'question', text: question}]
               WHEN 'none' THEN [{id: 'rubric', text: $instructions::VARCHAR}]
               WHEN 'case' THEN if(rubric IS NULL, [], [{id: 'rubric', text: rubric}])
           END, []) AS sources
    FROM to_judge
)
SELECT $check_name::VARCHAR AS check_name, *,
       -- A recording gives its verdicts by id, so there the id is part of the input.
       left(sha256(json_array(question, answer, sources) || if($is_recorded, json_array($system::VARCHAR, case_id, trial)::VARCHAR, '')), 32)
           AS input_hash
FROM shown
