-- The answer makes no forbidden claim, in any of its wordings.
WITH heard AS (
    SELECT row_key, concat(nullif(asides, '') || ' … ', answer) AS answer, forbidden_claims AS claims,
           CASE WHEN len(claims) > 0 THEN readings(concat(asides || ' ¤ ', claimed)) END AS said,
           list_transform(claims, lambda wordings: all_readings(wordings)) AS sought
    FROM subject
),
searched AS (
    SELECT *, list_filter(claims, lambda claim, position: says(said, sought[position])) AS made,
           wordless_facts(claims, sought) AS wordless
    FROM heard
)
SELECT row_key,
       CASE WHEN len(claims) = 0 THEN 'not_applicable' WHEN len(made) > 0 THEN 'fail' WHEN len(wordless) > 0 THEN 'error' ELSE 'pass' END AS outcome,
       NULL AS score,
       CASE outcome
           WHEN 'not_applicable' THEN 'the case has no forbidden claims'
           WHEN 'error' THEN 'there is no word or number to look for in ' || quoted_facts(wordless)
           WHEN 'fail' THEN 'makes the forbidden claim ' || quoted_facts(made)
       END AS reason,
       'not ' || quoted_facts(if(len(made) > 0, made, claims)) AS expected,
       answer AS actual,
       CASE WHEN outcome = 'error' THEN 'bad_label' END AS cause,
       len(made) AS faults
FROM searched
