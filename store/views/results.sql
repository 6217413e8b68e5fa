-- One row per graded run and case, under the run's latest grading.
-- outcome: fail if any trial fails any check; else undecided if any is uncertain or an error; else pass. A judge that decides nothing is left out.
-- trials: How often the case was asked.
-- passed_trials: How many of those trials passed.
-- failed_trials: How many failed.
-- failed_checks: The checks that any trial failed.
-- cost: The cost of all its trials; a reused answer costs 0. NULL if that of any answer is unknown.
WITH latest AS MATERIALIZED (
    SELECT run_id, suite, night, started_at, system, app_version, prompt_version, model, index_version,
           dataset_version, grader_version, prompt_hash, partial
    FROM run_scores
),
silent AS (
    SELECT run_id, dataset_version, grader_version, unnest(json_extract_string(settings, '$.silent_checks[*]')) AS check_name
    FROM stored_gradings
),
graded AS (
    SELECT suite, run_id, case_id, trial, check_name, outcome, silent.check_name IS NOT NULL AS is_silent
    FROM stored_grades SEMI JOIN latest USING (suite, run_id, dataset_version, grader_version)
    LEFT JOIN silent USING (run_id, dataset_version, grader_version, check_name)
),
by_trial AS (
    SELECT suite, run_id, case_id, trial, outcome_of(check_name, outcome, is_silent) AS result,
           list(check_name) FILTER (outcome = 'fail' AND NOT is_silent) AS failed
    FROM graded GROUP BY suite, run_id, case_id, trial
),
by_case AS (
    SELECT suite, run_id, case_id, outcome_of('', result, false) AS outcome,
           list_sort(list_distinct(flatten(coalesce(list(failed) FILTER (failed IS NOT NULL), [])))) AS failed_checks,
           count(*) AS trials, count(*) FILTER (result = 'pass') AS passed_trials,
           count(*) FILTER (result = 'fail') AS failed_trials
    FROM by_trial GROUP BY suite, run_id, case_id
),
spent AS (
    SELECT suite, run_id, case_id,
           CASE WHEN bool_and(cost IS NOT NULL OR status NOT IN ('ok', 'empty', 'truncated', 'refused')) THEN round(fsum(cost), 10) END AS cost
    FROM stored_outputs GROUP BY suite, run_id, case_id
)
SELECT latest.* EXCLUDE (prompt_hash, partial), by_case.* EXCLUDE (suite, run_id), category, split, prompt_hash,
       question, tags, cost, partial
FROM by_case JOIN latest USING (suite, run_id) LEFT JOIN stored_cases USING (dataset_version, case_id)
LEFT JOIN spent USING (suite, run_id, case_id)
