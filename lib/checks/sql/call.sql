-- The built-in check that every call must pass.
SELECT case_id, trial, 'call' AS check_name,
       if(status = 'ok', 'pass', 'fail') AS outcome,
       (status = 'ok')::DOUBLE AS score,
       if(status = 'ok', NULL, status || coalesce(': ' || brief(split_part(error, chr(10), 1)), '')) AS reason,
       if(status = 'ok', NULL, 'ok') AS expected,
       if(status = 'ok', NULL, status) AS actual,
       if(status = 'ok', NULL, 'call_failed') AS cause,
       NULL::BIGINT AS faults
FROM subjects
