-- The answer has a pattern somewhere, is that pattern from end to end, or never has it.
SELECT row_key,
       if(CASE $match
           WHEN 'anywhere' THEN regexp_matches(answer, $pattern)
           WHEN 'whole' THEN regexp_full_match(answer, $pattern)
           ELSE NOT regexp_matches(answer, $pattern)
       END, 'pass', 'fail') AS outcome,
       NULL AS score,
       CASE $match
           WHEN 'anywhere' THEN 'nothing in the answer matches ' || $pattern
           WHEN 'whole' THEN 'the answer as a whole does not match ' || $pattern
           ELSE 'the answer has "' || brief(regexp_extract(answer, $pattern)) || '", which matches ' || $pattern
       END AS reason,
       if($match = 'never', 'no match for ', 'a match for ') || $pattern AS expected,
       answer AS actual
FROM (
    SELECT row_key, CASE WHEN $match = 'never' AND asides <> '' AND regexp_matches(asides, $pattern) THEN asides
                         WHEN $reads_thinking THEN answer_as_given ELSE answer END AS answer
    FROM subject
)
