-- One row per system and case that both passed and failed while no version changed, within a run or across runs.
-- runs: The runs under such versions.
-- trials: The trials of those runs.
-- failed_trials: How many of them failed.
-- failure_rate: failed_trials over trials.
-- last_failed_at: When the last of those runs with a failure started.
WITH unchanged AS (
    SELECT suite, system, case_id, count(*) AS runs, sum(trials) AS asked, sum(failed_trials) AS failed,
           max(started_at) FILTER (failed_trials > 0) AS last_failed_at
    -- A reused answer would count its trial twice.
    FROM results ANTI JOIN (FROM outputs WHERE reused_from IS NOT NULL) USING (suite, run_id, case_id)
    LEFT JOIN (SELECT run_id, params FROM runs) USING (run_id)
    GROUP BY suite, system, case_id, app_version, prompt_version, prompt_hash, model, index_version, params,
             dataset_version, grader_version
    HAVING sum(passed_trials) > 0 AND sum(failed_trials) > 0
)
SELECT suite, system, case_id, sum(runs)::BIGINT AS runs, sum(asked)::BIGINT AS trials,
       sum(failed)::BIGINT AS failed_trials, sum(failed) / sum(asked) AS failure_rate, max(last_failed_at) AS last_failed_at
FROM unchanged GROUP BY suite, system, case_id
