-- The system makes at most so many tool calls.
SELECT row_key, why_unread, is_silent, true AS applies, NULL AS why_idle,
       CASE WHEN len(known_calls) > $max THEN format('makes {} tool calls, and the limit is {}', len(known_calls), $max::BIGINT) END AS wrong,
       len(known_calls) - $max AS wrongs, 'at most ' || $max::BIGINT || ' calls' AS wanted, [each.name FOR each IN known_calls] AS made
FROM subject
