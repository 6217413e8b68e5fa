-- Each case's trials on both sides, in each thing that can drop: passes, answered calls, and each check.
-- `asks` has both sides' `trial_results`, and `measures` the `bits` of each thing. A skipped check did not pass.
-- The readings: `all` takes every trial whose result is known; `answered` leaves failed calls out, so that the
-- baseline's cannot cancel the candidate's wrong answers; `worst` takes an unknown result for a failure.
CREATE OR REPLACE TEMP TABLE measured AS
WITH readings(reading) AS (SELECT unnest($readings::VARCHAR[])),
read AS (
    SELECT case_id, is_candidate, measure, reading,
           (failed_checks | if(measure = '', 0, skipped_checks)) & bits > 0 AS fails,
           NOT fails AND undecided_checks & bits > 0 AS is_unknown
    FROM asks, measures, readings
    WHERE idle_checks & bits <> bits AND NOT (reading = 'answered' AND call_failed) AND NOT (is_unknown AND reading <> 'worst')
)
SELECT case_id, measure, reading,
       count(*) FILTER (NOT is_candidate AND NOT fails AND NOT is_unknown) AS baseline_passes,
       count(*) FILTER (NOT is_candidate) AS baseline_trials,
       count(*) FILTER (is_candidate AND NOT fails AND NOT is_unknown) AS passes,
       count(*) FILTER (is_candidate) AS trials
FROM read GROUP BY ALL
HAVING least(baseline_trials, trials) > 0 AND baseline_passes + passes BETWEEN 1 AND baseline_trials + trials - 1
UNION ALL
-- Where a check fails on both sides, the side that fails it by less counts as the pass.
SELECT case_id, measure, 'degree', (deeper_checks & bits > 0)::INTEGER, 1, (lighter_checks & bits > 0)::INTEGER, 1
FROM tested, measures WHERE measure <> '' AND (deeper_checks | lighter_checks) & bits > 0
