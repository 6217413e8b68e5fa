-- Each turn as a case of its own. `labelled` has the names of the labels that it is held to.
-- The case's row is the last turn's too, so only the earlier turns inherit what covers them all.
WITH numbered AS (
    SELECT *, unnest(range(1, len(turns) + 1)) AS number FROM cases WHERE turns IS NOT NULL
),
read AS (
    SELECT *, number < len(turns) AS inherits, coalesce(json_extract(turn_labels, '/' || (number - 1)), '{}') AS written,
           from_json(written, '{
               "expected": "VARCHAR", "answers": ["VARCHAR"], "relevant_ids": ["VARCHAR"], "judgments": [{"id": "VARCHAR", "grade": "BIGINT"}],
               "required_facts": [["VARCHAR"]], "forbidden_claims": [["VARCHAR"]], "behavior": "VARCHAR", "allowed_ids": ["VARCHAR"],
               "expected_tools": "VARCHAR", "forbidden_tools": ["VARCHAR"]
           }') AS own
    FROM numbered
)
SELECT * EXCLUDE (number, inherits, written, own) REPLACE (
           input_hash || '/' || number AS input_hash, turns[number] AS question, NULL::VARCHAR[] AS turns,
           own.expected AS expected, own.answers AS answers, coalesce(own.behavior, 'answer') AS behavior,
           coalesce(own.relevant_ids, []) AS relevant_ids, coalesce(own.judgments, []) AS judgments,
           coalesce(own.required_facts, []) AS required_facts,
           without_repeats(coalesce(own.forbidden_claims, []) || if(inherits, forbidden_claims, [])) AS forbidden_claims,
           coalesce([id FOR id IN own.allowed_ids IF coalesce(list_contains(allowed_ids, id), true)], allowed_ids) AS allowed_ids,
           own.expected_tools AS expected_tools, own.forbidden_tools AS forbidden_tools
       ),
       json_keys(written) || if(inherits AND len(forbidden_claims) > 0, ['forbidden_claims'], [])
           || if(inherits AND allowed_ids IS NOT NULL, ['allowed_ids'], []) AS labelled,
       inherits AS is_earlier
FROM read
