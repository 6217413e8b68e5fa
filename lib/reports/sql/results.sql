-- One run's result on each case: what a page filters by.
WITH by_trial AS (
    SELECT case_id, outcome_of(check_name, outcome, {is_silent}) AS result,
           min({stage_number}) FILTER (outcome = 'fail' AND NOT {is_silent}) AS stage,
           bool_or(
               check_name IN {critical_checks} AND NOT {is_silent} AND outcome IN ('fail', 'skipped', 'uncertain', 'error')
           ) AS misses_a_critical_check
    FROM {grades} WHERE run_id = {run_id} GROUP BY case_id, trial
),
by_case AS (
    SELECT case_id, outcome_of('', result, false) AS outcome, count(*) AS trials, count(*) FILTER (result = 'pass') AS passes,
           min(stage) AS stage, bool_or(misses_a_critical_check) AS misses_a_critical_check
    FROM by_trial GROUP BY case_id
)
SELECT case_id, outcome, trials, passes, ({stages})[stage] AS stage, category, split, behavior,
       misses_a_critical_check OR (critical AND outcome <> 'pass') AS is_critical
FROM by_case JOIN {cases} USING (case_id)
