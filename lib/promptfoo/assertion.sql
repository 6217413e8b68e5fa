-- promptfoo's $type, on the whole output. A case lists its values under `$name` in `expected`.
WITH asserted AS (
    SELECT *, from_json(json_extract(expected, '$$.$name'), '[$shape]') AS wanted FROM outputs
),
tried AS (
    SELECT *, [$rule FOR item IN wanted] AS held FROM asserted
)
SELECT case_id, trial,
       coalesce(json_exists(expected, '$$.$name'), false) AS applies,
       -- What could not be tried is no pass.
       CASE WHEN list_count(held) = len(wanted) THEN list_bool_and(held) END AS passed,
       '$type does not hold for ' || to_json(list_filter(wanted, lambda item, number: NOT held[number])) AS reason
FROM tried
