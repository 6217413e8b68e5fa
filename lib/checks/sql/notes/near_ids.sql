-- The cases whose ids meet their labels, and those where they would if one were cut down to the other at a separator.
WITH sides AS (
    SELECT case_id, split, coalesce(retrieved, []) || coalesce(citations, []) AS given, labelled_ids,
           list_has_any(given, labelled_ids) AS meets
    FROM subject
),
paired AS (
    SELECT case_id, split, meets, CASE WHEN NOT meets THEN flatten(list_transform(given[:20], lambda id: [
        [id, label] FOR label IN labelled_ids IF len(list_filter([[id, label], [label, id]], lambda pair:
            (starts_with(pair[1], pair[2]) AND regexp_matches(pair[1][length(pair[2]) + 1:], '^[-_#/:.@| ]'))
            OR (ends_with(pair[1], pair[2]) AND regexp_matches(pair[1][:-length(pair[2]) - 1], '[/:]$'))
        )) > 0
    ]))[1] END AS pair
    FROM sides
)
SELECT count(DISTINCT case_id) FILTER (meets), count(DISTINCT case_id) FILTER (pair IS NOT NULL),
       min(pair) FILTER ({may_show})
FROM paired
