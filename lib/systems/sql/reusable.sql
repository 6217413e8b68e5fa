-- What earlier runs hold for each wanted case. `source` is the run whose answer is reused, and NULL if none may be.
-- The first answer is taken, or trying a flaky case until it passes would make that pass its answer for good.
-- One that failed a check comes before it, and where that may have been a later trial's, the case is called.
-- Where the last call failed, an answer from before it must not hide that.
SELECT case_id,
       CASE WHEN arg_max(status, position) = 'ok' AND NOT bool_or(was_wrong AND has_trials)
           THEN arg_min(run_id, (NOT was_wrong, position)) FILTER (status = 'ok') END AS source,
       bool_or(status <> 'ok') AS has_failed
FROM calls JOIN (SELECT case_id, input_hash, turns IS NOT NULL AS has_turns FROM wanted WHERE trial = 1) USING (case_id, input_hash)
-- The `output` settings decide what a conversation's later turns are sent.
WHERE is_read_alike OR NOT has_turns
GROUP BY case_id
