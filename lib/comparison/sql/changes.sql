-- Each of the candidate's cases beside the baseline's result, and how it changed.
CREATE TEMP TABLE compared AS
WITH failed_before AS (
    SELECT case_id, bit, avg(score) AS score, avg(faults) AS faults
    FROM baseline_grades JOIN checks USING (check_name) WHERE outcome = 'fail' GROUP BY ALL
),
failed_now AS (
    SELECT case_id, bit, avg(score) AS score, avg(faults) AS faults
    FROM candidate_grades JOIN checks USING (check_name) WHERE outcome = 'fail' GROUP BY ALL
),
-- Checks that fail on both sides, and by more on one: a lower score, or more things wrong.
by_degree AS (
    SELECT case_id, bit_or(if(deeper > 0, bit, 0)) AS deeper_checks, bit_or(if(deeper < 0, bit, 0)) AS lighter_checks
    FROM (
        SELECT case_id, bit, coalesce(nullif(round(before.score - now.score, 9), 0), now.faults - before.faults) AS deeper
        FROM failed_now AS now JOIN failed_before AS before USING (case_id, bit)
    )
    WHERE deeper <> 0 GROUP BY case_id
),
paired AS (
    SELECT case_id, category, is_shown, cluster, critical,
           now.outcome, now.trials, now.passes, now.undecided_trials, now.failed_checks, now.undecided_checks, now.is_checked,
           before.outcome AS baseline_outcome, before.trials AS baseline_trials, before.passes AS baseline_passes,
           before.failed_checks AS baseline_failed_checks,
           -- A failed call or a grader's error says nothing about what the baseline could do.
           before.trials - before.failed_calls - before.undecided_trials AS baseline_known_trials,
           coalesce(before.passes < baseline_known_trials, false) AS baseline_is_known_to_fail,
           coalesce(deeper_checks, 0) AS deeper_checks, coalesce(lighter_checks, 0) AS lighter_checks,
           (now.failed_checks & ~(before.failed_checks | before.skipped_checks | before.undecided_checks))
               | coalesce(deeper_checks, 0) AS further_checks,
           before.passed_checks & now.idle_checks AS lapsed_checks,
           (critical AND now.outcome = 'fail') OR (now.failed_checks | now.skipped_checks) & $critical_checks::HUGEINT > 0
               AS fails_critically,
           (critical AND now.outcome = 'undecided') OR now.undecided_checks & $critical_checks::HUGEINT > 0
               AS may_fail_critically
    FROM labels JOIN candidate_cases AS now USING (case_id) LEFT JOIN baseline_cases AS before USING (case_id)
    LEFT JOIN by_degree USING (case_id)
)
SELECT *,
       CASE
           WHEN outcome = 'undecided' THEN 'undecided'
           WHEN NOT $has_baseline THEN NULL
           WHEN outcome = 'pass' THEN if(baseline_outcome = 'fail', 'fix', NULL)
           WHEN baseline_outcome = 'pass' THEN 'regression'
           WHEN NOT baseline_is_known_to_fail THEN 'uncompared'
           WHEN further_checks > 0 OR (trials > 1 AND passes * baseline_trials < baseline_passes * trials) THEN 'worsened'
       END AS change
FROM paired
