-- One row per attempt at a call. Of a conversation, the last row adds up all the requests that were not retried.
-- attempt: Which attempt this is, from 1.
-- status: How the attempt ended.
-- http_status: The HTTP status of its reply, if it got one.
-- latency_ms: How long it took.
-- input_tokens: Its input tokens.
-- output_tokens: Its output tokens.
-- cost: Its cost. NULL when unknown.
SELECT suite, run_id, case_id, trial, generate_subscripts(attempt_log, 1) AS attempt, unnest(attempt_log, max_depth := 2)
FROM stored_outputs SEMI JOIN stored_runs USING (run_id)
