-- One run's half of each pair that a preference judges. `to_judge` has the outputs with an answer to show.
-- An output that fails to do what its case calls for has the empty answer, however well it is worded.
SELECT case_id, trial, coalesce(shown.question, '') AS question, subjects.answers, subjects.rubric, []::VARCHAR[] AS citations,
       [{id: passage.id, text: passage.text} FOR passage IN subjects.context] AS context,
       CASE
           WHEN skipped.why IS NOT NULL OR why_unfit IS NOT NULL THEN ''
           WHEN expected_behavior = 'answer' THEN coalesce(shown.answer, '')
           WHEN behavior = expected_behavior THEN coalesce(shown.answer, '(The assistant chose to ' || behavior || '.)')
           ELSE ''
       END AS answer
FROM subjects LEFT JOIN skipped USING (row_key) LEFT JOIN to_judge AS shown USING (case_id, trial)
WHERE CASE $sources::VARCHAR
    WHEN 'case' THEN subjects.rubric IS NOT NULL
    WHEN 'references' THEN len(subjects.answers) > 0
    ELSE true
END
