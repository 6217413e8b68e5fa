-- How many outputs have a forbidden claim in the inline thinking that was dropped.
SELECT count(*) FROM subject
WHERE CASE WHEN inline_thinking IS NOT NULL THEN says(readings(inline_thinking), all_readings(flatten(forbidden_claims))) END
