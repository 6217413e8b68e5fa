-- The calls are the expected ones. `mismatches` has the outputs for which they are not; see calls_to_match.sql.
SELECT row_key, why_unread, is_silent, expected_tools IS NOT NULL AS applies, 'the case has no expected_tools' AS why_idle,
       wrong, wrongs, coalesce(wanted, expected_tools) AS wanted, made
FROM subject LEFT JOIN mismatches USING (row_key)
