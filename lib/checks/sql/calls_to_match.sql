-- The calls that count, made and expected, of the outputs in which they are not plainly the same.
WITH counted AS (
    SELECT row_key, turns IS NOT NULL AS names_turns,
           [{turn: each.turn, step: each.step, name: each.name, arguments: each.arguments} FOR each IN known_calls
               IF coalesce(is_named(each.name, $only::VARCHAR[]), true)
                  -- Reading puts "Error: " before a result that is flagged as one.
                  AND (regexp_matches(each.result, $failed_when::VARCHAR)
                       OR CASE WHEN starts_with(each.result, 'Error: ') THEN regexp_matches(each.result[8:], $failed_when::VARCHAR) END) IS NOT true] AS made,
           [{name: each.name, arguments: if($arguments = 'ignore', NULL, each.arguments::VARCHAR)}
               FOR each IN from_json(expected_tools, '[{"name": "VARCHAR", "arguments": "JSON"}]')
               IF coalesce(is_named(each.name, $only::VARCHAR[]), true)] AS wanted
    FROM subject WHERE expected_tools IS NOT NULL
),
spelled AS (
    SELECT *, [[each.name, if($arguments = 'ignore', NULL, try(json_normalize(each.arguments)))] FOR each IN made] AS made_as,
           [[each.name, json_normalize(each.arguments)] FOR each IN wanted] AS wanted_as
    FROM counted
)
SELECT row_key, names_turns, to_json(made)::VARCHAR AS made, to_json(wanted)::VARCHAR AS wanted
FROM spelled
WHERE if($order = 'listed', made_as IS DISTINCT FROM wanted_as, list_sort(made_as) IS DISTINCT FROM list_sort(wanted_as))
