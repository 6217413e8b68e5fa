-- One case in each run of a suite, under the newest grading of that run which has it.
WITH by_trial AS (
    SELECT run_id, dataset_version, grader_version, trial, outcome_of(check_name, outcome, is_silent) AS result,
           list(check_name) FILTER (outcome = 'fail' AND NOT is_silent) AS failed
    FROM (
        SELECT *, coalesce(list_contains(silent_checks, check_name), false) AS is_silent
        FROM (FROM grades WHERE case_id = $id) JOIN scores USING (run_id, dataset_version, grader_version)
    )
    GROUP BY run_id, dataset_version, grader_version, trial
),
by_grading AS (
    SELECT run_id, dataset_version, grader_version, outcome_of('', result, false) AS outcome, count(*) AS trials,
           count(*) FILTER (result = 'pass') AS passes, arg_min(trial, (result = 'pass', trial)) AS trial,
           list_sort(list_distinct(flatten(coalesce(list(failed) FILTER (failed NOT NULL), [])))) AS failed
    FROM by_trial GROUP BY run_id, dataset_version, grader_version
)
SELECT by_grading.*, system, epoch_us(started_at) AS started_us, partial, split, content_hash, asked.input_hash,
       {'app': app_version, 'prompt': prompt_version, 'prompt text': if(prompt_hash <> prompt_version, prompt_hash, NULL),
        'model': model, 'index': index_version} AS versions
FROM by_grading JOIN scores USING (run_id, dataset_version, grader_version)
JOIN (FROM cases WHERE case_id = $id) AS asked USING (dataset_version)
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY scored_at DESC) = 1
