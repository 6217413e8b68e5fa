-- One row per time that a case failed after passing in the previous run of the same system and model that decided it.
-- nth: Which break of this case it is, from 1.
-- run_id: The run in which it broke.
-- last_passed_run_id: The run in which it passed before. For a model's first run, that is the run of the model that it replaced.
-- last_passed_versions: That run's app, prompt, model, index, dataset and grader versions.
-- changed: Which of those versions differ between the two runs. Empty if none does.
WITH decided AS (
    SELECT *, {'app': app_version, 'prompt': prompt_version, 'model': model, 'index': index_version,
               'dataset': dataset_version, 'grader': grader_version} AS versions,
           {'run_id': run_id, 'outcome': outcome, 'versions': versions, 'prompt_hash': prompt_hash} AS result,
           started_at = max(started_at) OVER (PARTITION BY suite, system, case_id, model) AS is_last_of_its_model
    -- A variant that was only tried in a ranking has broken nothing.
    FROM results ANTI JOIN (FROM runs ANTI JOIN promotions USING (run_id) WHERE ranking_id IS NOT NULL) USING (run_id)
    WHERE outcome <> 'undecided'
),
paired AS (
    SELECT *, coalesce(lag(result) OVER of_the_model, lag(if(is_last_of_its_model, result, NULL)) OVER in_turn) AS before
    FROM decided
    WINDOW in_turn AS (PARTITION BY suite, system, case_id ORDER BY started_at),
           of_the_model AS (PARTITION BY suite, system, case_id, model ORDER BY started_at)
)
SELECT suite, system, case_id, row_number() OVER (PARTITION BY suite, system, case_id ORDER BY started_at) AS nth,
       night, started_at, run_id, failed_checks, app_version, prompt_version, model, index_version,
       before.run_id AS last_passed_run_id, before.versions AS last_passed_versions,
       list_filter(
           ['app', 'prompt', 'model', 'index', 'dataset', 'grader'],
           lambda part: (to_json(versions) ->> part) IS DISTINCT FROM (to_json(before.versions) ->> part)
               OR (part = 'prompt' AND prompt_hash <> before.prompt_hash)
       ) AS changed
FROM paired WHERE outcome = 'fail' AND before.outcome = 'pass'
