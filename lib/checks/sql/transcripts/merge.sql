-- One grade for each output, from its own and those of its turns: the worst, with each reason under its turn.
WITH every AS (
    SELECT of_outputs.*, turn, $names_the_turn AS names_the_turn FROM of_outputs JOIN outputs USING (row_key)
    UNION ALL BY NAME
    SELECT of_turns.* EXCLUDE (row_key), turn, true AS names_the_turn FROM of_turns JOIN turns USING (row_key)
),
ranked AS (
    SELECT *, list_position(['skipped', 'fail', 'error', 'uncertain', 'pass', 'scored', 'not_applicable'], outcome) AS rank,
           if(names_the_turn AND rank BETWEEN 2 AND 4 AND cause <> 'not_reached', concat('turn ' || turn || ': ', reason), reason) AS told,
           (rank, coalesce(turn, 0), row_key IS NULL) AS precedence
    FROM every
    -- A turn that was skipped adds nothing to its output's grade.
    WHERE row_key IS NOT NULL OR outcome <> 'skipped'
),
worst AS (
    SELECT max(row_key) AS row_key, case_id, trial, any_value(check_name) AS check_name, arg_min(outcome, precedence) AS worst,
           if($averages, avg(score), min(score)) AS overall, sum(faults)::BIGINT AS all_faults,
           arg_min_null(told, precedence) AS first_reason, arg_min(told, precedence, 3) FILTER (outcome = 'fail') AS failures,
           arg_min_null(expected, precedence) AS expected, arg_min_null(actual, precedence) AS actual, arg_min_null(cause, precedence) AS cause
    FROM ranked GROUP BY case_id, trial
)
SELECT row_key, case_id, trial, check_name, worst AS outcome,
       CASE WHEN worst = 'skipped' THEN 0 WHEN worst IN ('pass', 'fail', 'scored') THEN overall END::DOUBLE AS score,
       if(worst = 'fail', array_to_string(without_repeats(failures), '; '), first_reason) AS reason, expected, actual, cause,
       CASE WHEN worst = 'fail' THEN all_faults END AS faults
FROM worst
