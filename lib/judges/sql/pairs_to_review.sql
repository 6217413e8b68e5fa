-- A comparison's judged pairs, each in the order whose hash is the lower, which is as good as a coin.
WITH turned AS (
    SELECT * EXCLUDE (baseline_trial), input_hashes[2] < input_hashes[1] AS is_swapped, [baseline_first, candidate_first] AS choices
    FROM pairs JOIN (SELECT * EXCLUDE (baseline_trial) FROM preferences) USING (case_id, trial)
    WHERE check_name = $check_name AND input_hashes IS NOT NULL
)
SELECT check_name, case_id, trial, list_min(input_hashes) AS input_hash, question,
       if(is_swapped, sources[1].text, turned.answer) AS answer,
       [{id: 'answer_b', text: if(is_swapped, turned.answer, turned.sources[1].text)}] || turned.sources[2:] AS sources,
       coalesce(
           list_filter(['failed', 'unreadable', 'uncertain'], lambda undecided: list_contains(choices, undecided))[1],
           CASE WHEN result = 'tie' THEN 'tie' WHEN (result = 'win') = is_swapped THEN 'a' ELSE 'b' END
       ) AS verdict,
       reason, result <> 'undecided' AS is_settled, result = 'loss' AS is_regression
FROM turned
