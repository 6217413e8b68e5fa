-- A value in the output is the expected one, in type too: true is not 1, and "14" is not 14.
WITH located AS (
    SELECT row_key, reply AS output, not_an_object, subject.expected IS NOT NULL AS is_labelled,
           json_extract(subject.expected, $expected) AS wanted,
           json_extract(value, $path) AS found,
           -- Plain text is compared as the text that it is.
           $path = '$' AND json_kind(wanted) = 'str' AND json_extract_string(wanted, '$') = reply AS is_that_text
    FROM subject
),
labels AS (
    SELECT NOT EXISTS (FROM cases WHERE json_exists(expected, $expected)) AS none_has_the_path
)
SELECT row_key,
       CASE
           -- A mistyped path must not switch the check off.
           WHEN is_labelled AND none_has_the_path THEN 'error'
           WHEN wanted IS NULL THEN 'not_applicable'
           WHEN is_that_text OR found::VARCHAR = wanted::VARCHAR THEN 'pass'
           WHEN json_canonical(found) = json_canonical(wanted) THEN 'pass'
           ELSE 'fail'
       END AS outcome,
       NULL AS score,
       CASE
           WHEN outcome = 'error' THEN 'no case has ' || $expected || ' in its expected value; correct the path'
           WHEN outcome = 'not_applicable' THEN 'the case expects nothing at ' || $expected
           WHEN outcome = 'pass' THEN NULL
           WHEN $path = '$' THEN format('the output should be {} but is {}', brief(wanted::VARCHAR), brief(coalesce(found::VARCHAR, output)))
           WHEN found IS NULL THEN coalesce(not_an_object || ', so it', 'the output') || ' has nothing at ' || $path
           ELSE format('{} should be {} but is {}', $path, brief(wanted::VARCHAR), brief(found::VARCHAR))
       END AS reason,
       wanted AS expected,
       coalesce(found::VARCHAR, if($path = '$', output, 'nothing')) AS actual,
       CASE WHEN outcome = 'error' THEN 'bad_label' WHEN found IS NULL AND $path <> '$' THEN 'missing_part' END AS cause
FROM located, labels
