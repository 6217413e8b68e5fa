-- The checks that fail most of the baseline's outputs for their shape, and so never see what they say.
WITH graded AS (
    SELECT check_name, reason, is_shown,
           outcome = 'fail' AND cause IN ('wrong_shape', 'missing_part', 'not_ids', 'not_calls') AS is_unread
    FROM query_table($grades) JOIN query_table($labels) USING (case_id) JOIN query_table($checks) USING (check_name)
    WHERE NOT is_silent AND outcome IN ('pass', 'fail', 'scored')
)
SELECT check_name, count(*) FILTER (is_unread) AS unread, count(*) AS total,
       min(reason) FILTER (is_unread AND is_shown) AS example
FROM graded GROUP BY check_name HAVING unread * 2 > total ORDER BY check_name
