-- One row per graded run and check, under the run's latest grading.
-- check_name: The check's name.
-- passed: Outputs that passed the check. A check that only gives a score passes none; see mean.
-- total: Outputs that it applies to, skipped ones included.
-- mean: Its mean score over those.
-- pass_rate: passed over total. NULL for a check that only gives a score.
WITH without_min AS (
    -- For rows from before `score_checks` was stored.
    SELECT suite, run_id, dataset_version, grader_version,
           [one ->> 'name' FOR one IN json_extract(settings, '$.checks[*]') IF json_type(one, '$.min') = 'NULL'] AS names
    FROM stored_gradings
)
SELECT * EXCLUDE (score_checks),
       if(passed = 0 AND list_contains(score_checks, check_name), NULL, passed / nullif(total, 0)) AS pass_rate
FROM (
    SELECT run_id, suite, night, started_at, system, app_version, prompt_version, model, index_version, partial,
           unnest(checks, max_depth := 2), coalesce(score_checks, names) AS score_checks
    FROM run_scores LEFT JOIN without_min USING (suite, run_id, dataset_version, grader_version)
)
