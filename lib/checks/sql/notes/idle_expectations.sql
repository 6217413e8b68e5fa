-- How many cases expect a call that `only` leaves out, and those calls' names where they may be shown.
WITH expected AS (
    SELECT case_id, {may_show} AS may_show, unnest(
        coalesce(expected_tools ->> '$[*].name', [])
            || coalesce(turn_labels ->> '$[*].expected_tools', []).list_transform(lambda calls: calls ->> '$[*].name').flatten()
    ) AS name
    FROM subject
)
SELECT count(DISTINCT case_id), list(DISTINCT name ORDER BY name) FILTER (may_show) FROM expected WHERE NOT is_named(name, $only::VARCHAR[])
