-- How each of the candidate's outputs fared. A is the baseline's answer.
WITH decided AS (
    SELECT * EXCLUDE (reason), coalesce(settled_as, verdict) AS winner, ['baseline', 'candidate'] AS sides,
           concat(listed(reviewers) || ' labelled it ' || if(settled_as = 'a', 'a loss', if(settled_as = 'b', 'a win', 'a ' || settled_as))
               || ' after this: ', regexp_replace(reason, '^the judge says [AB]', 'the judge prefers the ' || if(verdict = 'a', 'baseline', 'candidate')))
               AS said_why
    FROM pairs JOIN labels USING (case_id) LEFT JOIN verdicts USING (case_id, trial)
)
SELECT case_id, trial, baseline_trial, cluster, category, critical, is_shown, verdict, is_contradicted, input_hashes,
       settled_as, reviewers, import_ids,
       brief(coalesce(answer, '')) AS baseline_answer, brief(sources[1].text) AS candidate_answer,
       coalesce(ruling[1], CASE winner WHEN 'a' THEN 'loss' WHEN 'b' THEN 'win' WHEN 'tie' THEN 'tie' ELSE 'undecided' END) AS result,
       coalesce(ruling[2], said_why) AS reason,
       coalesce(sides[list_position(['a', 'b'], choices[1])], choices[1]) AS baseline_first,
       coalesce(sides[list_position(['a', 'b'], choices[2])], choices[2]) AS candidate_first
FROM decided
