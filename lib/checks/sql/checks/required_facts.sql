-- The answer states every required fact, in one of its wordings.
WITH heard AS (
    SELECT row_key, answer, required_facts AS facts,
           -- "I cannot say whether it is 14 days" does not state 14 days.
           coalesce(abstained AND expected_behavior = 'answer', false) AS withheld,
           CASE WHEN len(facts) > 0 THEN readings(coalesce(stated, '')) END AS said,
           list_transform(facts, lambda wordings: all_readings(wordings)) AS sought
    FROM subject
),
searched AS (
    SELECT *, list_filter(facts, lambda fact, position: withheld OR NOT says(said, sought[position])) AS missing,
           wordless_facts(facts, sought) AS wordless
    FROM heard
)
SELECT row_key,
       CASE WHEN len(facts) = 0 THEN 'not_applicable' WHEN len(wordless) > 0 THEN 'error' WHEN len(missing) > 0 THEN 'fail' ELSE 'pass' END AS outcome,
       NULL AS score,
       CASE outcome
           WHEN 'not_applicable' THEN 'the case has no required facts'
           WHEN 'error' THEN 'there is no word or number to look for in ' || quoted_facts(wordless)
           WHEN 'fail' THEN if(withheld, 'abstained, and so does not state ', 'does not state ') || quoted_facts(missing)
       END AS reason,
       quoted_facts(missing) AS expected,
       answer AS actual,
       CASE WHEN outcome = 'error' THEN 'bad_label' END AS cause,
       len(missing) AS faults
FROM searched
