-- The checks that fail most of the baseline's outputs for their shape, and so never see what they say.
WITH graded AS (
    SELECT check_name, reason, split,
           outcome = 'fail' AND cause IN ('wrong_shape', 'missing_part', 'not_ids') AS is_unread
    FROM baseline_grades JOIN labels USING (case_id) SEMI JOIN checks USING (check_name)
    WHERE outcome IN ('pass', 'fail', 'scored')
)
SELECT check_name, count(*) FILTER (is_unread) AS unread, count(*) AS total,
       min(reason) FILTER (is_unread AND split <> 'holdout') AS example
FROM graded GROUP BY check_name HAVING unread * 2 > total ORDER BY check_name
