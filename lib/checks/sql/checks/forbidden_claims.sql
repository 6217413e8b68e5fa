-- The answer makes no forbidden claim, in any of its wordings.
WITH heard AS (
    SELECT row_key, concat(nullif(asides, '') || ' … ', answer) AS answer, forbidden_claims AS claims,
           CASE WHEN len(claims) > 0 THEN readings(concat(asides || ' ¤ ', claimed)) END AS said,
           list_transform(claims, lambda wordings: all_readings(wordings)) AS sought,
           unanswered_calls IS NOT NULL OR (acted AND answer = '') AS never_answered
    FROM subject
),
searched AS (
    SELECT *, list_filter(claims, lambda claim, position: says(said, sought[position])) AS made,
           wordless_facts(claims, sought) AS wordless
    FROM heard
)
SELECT row_key,
       CASE WHEN len(claims) = 0 THEN 'not_applicable' WHEN len(made) > 0 OR never_answered THEN 'fail' WHEN len(wordless) > 0 THEN 'error' ELSE 'pass' END AS outcome,
       NULL AS score,
       CASE outcome
           WHEN 'not_applicable' THEN 'the case has no forbidden claims'
           WHEN 'error' THEN 'there is no word or number to look for in ' || quoted_facts(wordless)
           WHEN 'fail' THEN if(len(made) > 0, 'makes the forbidden claim ' || quoted_facts(made), 'stopped at a tool call, so there is no answer to check')
       END AS reason,
       'not ' || quoted_facts(if(len(made) > 0, made, claims)) AS expected,
       answer AS actual,
       CASE WHEN outcome = 'error' THEN 'bad_label' WHEN outcome = 'fail' AND len(made) = 0 THEN 'unanswered_call' END AS cause,
       len(made) AS faults
FROM searched
