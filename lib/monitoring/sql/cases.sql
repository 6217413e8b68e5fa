-- An event as a case, which has no label.
SELECT id AS case_id, id AS input_hash, coalesce(question, '') AS question, context, 'answer' AS behavior FROM events
