-- Which of the suite's phrases each answer has.
WITH phrases AS MATERIALIZED (
    SELECT list_transform(
        [$abstain_phrases::VARCHAR[], $clarify_phrases::VARCHAR[], $escalate_phrases::VARCHAR[]],
        lambda texts: all_readings(texts)
    ) AS sought
),
heard AS (
    SELECT *, CASE WHEN stated_behavior IS NULL THEN readings(answer) END AS said FROM read_parts
)
SELECT * EXCLUDE (said, sought), says(said, sought[1]) AS says_abstain, says(said, sought[2]) AS says_clarify,
       says(said, sought[3]) AS says_escalate
FROM heard, phrases
