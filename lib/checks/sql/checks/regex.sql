-- The answer, or a field, has a pattern somewhere, is that pattern from end to end, or never has it.
SELECT row_key,
       if(CASE WHEN is_nested THEN CASE $match
           WHEN 'anywhere' THEN list_bool_or([regexp_matches(leaf, $pattern) FOR leaf IN leaves])
           WHEN 'whole' THEN list_bool_and([regexp_full_match(leaf, $pattern) FOR leaf IN leaves])
           ELSE list_bool_or([regexp_matches(leaf, $pattern) FOR leaf IN leaves]) IS NOT true
       END ELSE CASE $match
           WHEN 'anywhere' THEN regexp_matches(answer, $pattern)
           WHEN 'whole' THEN regexp_full_match(answer, $pattern)
           ELSE NOT regexp_matches(answer, $pattern)
       END END, 'pass', 'fail') AS outcome,
       NULL AS score,
       CASE
           WHEN is_missing THEN coalesce(not_an_object || ', so it', 'the output') || ' has nothing at ' || $path::VARCHAR
           WHEN $match = 'anywhere' THEN 'nothing in ' || place || ' matches ' || $pattern
           WHEN $match = 'whole' THEN place || ' as a whole does not match ' || $pattern
           ELSE place || ' has "' || brief(regexp_extract(if(is_nested, [leaf FOR leaf IN leaves IF regexp_matches(leaf, $pattern)][1], answer), $pattern)) || '", which matches ' || $pattern
       END AS reason,
       if($match = 'never', 'no match for ', 'a match for ') || $pattern AS expected,
       if(is_missing, 'nothing', answer) AS actual,
       CASE WHEN is_missing THEN 'missing_part' END AS cause
FROM (
    SELECT row_key, not_an_object, coalesce($path::VARCHAR, 'the answer') AS place,
           $path::VARCHAR IS NOT NULL AND json_exists(value, $path::VARCHAR) IS NOT true AS is_missing,
           -- In JSON's spelling, a line break would hide what follows it.
           coalesce(json_kind(json_extract(value, $path::VARCHAR)) IN ('list', 'dict'), false) AS is_nested,
           CASE WHEN is_nested THEN leaves_of(json_extract(value, $path::VARCHAR), $match = 'never') END AS leaves,
           CASE WHEN is_missing THEN NULL
                WHEN $path::VARCHAR IS NOT NULL THEN coalesce(json_extract_string(value, $path::VARCHAR), '')
                WHEN $match = 'never' AND asides <> '' AND regexp_matches(asides, $pattern) THEN asides
                WHEN $reads_thinking THEN answer_as_given ELSE answer END AS answer
    FROM subject
)
