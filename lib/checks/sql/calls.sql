-- What the checks on tool calls share. Calls that were not reported, or cannot be read, may be anything.
WITH judged AS (
{check})
SELECT row_key,
       CASE WHEN NOT applies THEN 'not_applicable' WHEN coalesce(why_unread, wrong) IS NULL THEN 'pass' ELSE 'fail' END AS outcome,
       NULL AS score,
       if(applies, concat_ws('; ', why_unread, CASE WHEN NOT is_silent THEN wrong END), why_idle) AS reason,
       wanted AS expected,
       CASE WHEN is_silent THEN 'nothing' ELSE coalesce(nullif(array_to_string(made, ', '), ''), 'no call') END AS actual,
       CASE WHEN is_silent THEN 'missing_part' WHEN why_unread IS NOT NULL THEN 'not_calls' END AS cause,
       CASE WHEN why_unread IS NULL THEN wrongs END AS faults
FROM judged
