-- One row per output, taken apart as the suite's `output` settings say.
WITH given AS (
    SELECT case_id, trial, input_hash, status, error, output, latency_ms, input_tokens, output_tokens, cost,
           CASE WHEN status = 'ok' THEN if($code_fence, coalesce(in_fence(output), output), output) END AS body
    FROM outputs
),
parsed AS (
    SELECT *, strict_json(body) AS json FROM given
),
-- Parsers disagree on which of two values under one key counts, so such an object has no one meaning.
keyed AS (
    SELECT *, CASE WHEN starts_with(json, '{') THEN [json_keys(json)] ELSE [] END
              || CASE WHEN may_nest_an_object(json::VARCHAR) THEN json_keys(json, '$..*') ELSE [] END AS keys_by_object
    FROM parsed
),
read AS (
    SELECT * EXCLUDE (json, keys_by_object),
           nullif(without_repeats(flatten(list_transform(keys_by_object, lambda keys: repeats(keys)))), []) AS repeated_keys,
           CASE WHEN repeated_keys IS NULL THEN json END AS value,
           CASE
               WHEN json IS NULL AND NOT $code_fence AND json_valid(in_fence(body))
                   THEN 'the output is in a code fence (set output.code_fence: true to accept that)'
               WHEN json IS NULL THEN 'the output is not valid JSON'
               WHEN repeated_keys IS NOT NULL THEN 'the output has the field ' || listed(repeated_keys) || ' more than once'
               WHEN NOT starts_with(json, '{') THEN 'the output is ' || json_kind(json) || ', not a JSON object'
           END AS not_an_object,
           -- It was meant as a JSON object. Read as plain text, its flags would count for nothing and every field as the answer.
           CASE WHEN not_an_object IS NULL THEN false
                ELSE coalesce(value::VARCHAR = 'null', false) OR regexp_matches(body, $garbled) END AS is_garbled
    FROM keyed
),
located AS (
    SELECT * EXCLUDE (repeated_keys, body),
           CASE WHEN not_an_object IS NULL THEN
               json_extract(value, [$answer, $citations, $retrieved, $abstain, $behavior])
           END AS parts
    FROM read
),
split AS (
    SELECT * EXCLUDE (parts),
           -- An output that is not a JSON object is the answer, whole.
           CASE
               WHEN is_garbled THEN NULL
               WHEN not_an_object IS NOT NULL THEN
                   if(starts_with(value, '"') OR contains(output, '\u'), coalesce(json_extract_string(value, '$'), output), output)
               WHEN parts[1] IS NOT NULL THEN coalesce(json_extract_string(parts[1], '$'), '')
           END AS answer,
           -- NULL where the part is not a list; an item is NULL where it is not an id.
           id_list(parts[2], $citations_item) AS citations,
           id_list(parts[3], $retrieved_item) AS retrieved,
           parts[2] IS NOT NULL AS has_citations,
           parts[3] IS NOT NULL AS has_retrieved,
           parts[4] AS abstain_flag,
           lower(trim(json_extract_string(parts[5], '$'))) AS stated_behavior,
           -- One bit a part, in the order of `parts`.
           (answer IS NULL)::INT + 2 * (parts[2] IS NULL)::INT + 4 * (parts[3] IS NULL)::INT
               + 8 * (parts[4] IS NULL)::INT + 16 * (parts[5] IS NULL)::INT AS lacking
    FROM located
)
SELECT *,
       CASE
           WHEN is_garbled THEN not_an_object
           WHEN json_kind(abstain_flag) <> 'bool' THEN 'the abstain flag should be true or false but is ' || brief(abstain_flag::VARCHAR)
           WHEN stated_behavior NOT IN ('answer', 'abstain', 'clarify', 'escalate')
               THEN 'the behavior should be answer, abstain, clarify or escalate but is ' || brief(stated_behavior)
           WHEN stated_behavior = if(abstain_flag::VARCHAR = 'true', 'answer', 'abstain') AND abstain_flag IS NOT NULL
               THEN 'the abstain flag is ' || abstain_flag || ' but the behavior is ' || stated_behavior
           WHEN answer IS NULL AND abstain_flag IS NULL AND stated_behavior IS NULL THEN 'the output does not tell what the system did'
       END AS why_unclear
FROM split
