-- The built-in check that every call must pass. A model that stops at a tool call has not answered, unless that call is graded.
WITH ended AS (
    SELECT case_id, trial, status,
           CASE
               WHEN status <> 'ok' THEN status || coalesce(': ' || brief(split_part(error, chr(10), 1)), '')
               WHEN ungraded_call IS NOT NULL THEN 'the model stopped to call ' || brief(ungraded_call) || ', and nothing answers or checks that call'
           END AS reason
    FROM subjects
)
SELECT case_id, trial, 'call' AS check_name,
       if(reason IS NULL, 'pass', 'fail') AS outcome,
       (reason IS NULL)::DOUBLE AS score,
       reason,
       if(reason IS NULL, NULL, 'ok') AS expected,
       if(reason IS NULL, NULL, if(status = 'ok', 'a tool call', status)) AS actual,
       if(reason IS NULL, NULL, if(status = 'ok', 'unanswered_call', 'call_failed')) AS cause,
       NULL::BIGINT AS faults
FROM ended
