-- An event as that case's output.
SELECT id AS case_id, id AS input_hash, 1 AS trial, status, answer AS output FROM events
