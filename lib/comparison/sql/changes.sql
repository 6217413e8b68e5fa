-- Each of the candidate's cases beside the baseline's result, and how it changed.
CREATE TEMP TABLE compared AS
WITH paired AS (
    SELECT case_id, category, split, cluster, critical,
           now.outcome, now.trials, now.passes, now.undecided_trials, now.failed_checks, now.undecided_checks,
           before.outcome AS baseline_outcome, before.trials AS baseline_trials, before.passes AS baseline_passes,
           before.failed_checks AS baseline_failed_checks,
           -- A failed call or a grader's error says nothing about what the baseline could do.
           before.trials - before.failed_calls - before.undecided_trials AS baseline_known_trials,
           coalesce(before.passes < baseline_known_trials, false) AS baseline_is_known_to_fail,
           now.failed_checks & ~(before.failed_checks | before.skipped_checks | before.undecided_checks) AS further_checks,
           (critical AND now.outcome = 'fail') OR (now.failed_checks | now.skipped_checks) & $critical_checks::HUGEINT > 0
               AS fails_critically,
           (critical AND now.outcome = 'undecided') OR now.undecided_checks & $critical_checks::HUGEINT > 0
               AS may_fail_critically
    FROM labels JOIN candidate_cases AS now USING (case_id) LEFT JOIN baseline_cases AS before USING (case_id)
)
SELECT *,
       CASE
           WHEN outcome = 'undecided' THEN 'undecided'
           WHEN NOT $has_baseline THEN NULL
           WHEN outcome = 'pass' THEN if(baseline_outcome = 'fail', 'fix', NULL)
           WHEN baseline_outcome = 'pass' THEN 'regression'
           WHEN NOT baseline_is_known_to_fail THEN 'uncompared'
           WHEN further_checks > 0 THEN 'worsened'
       END AS change
FROM paired
