-- Every text, call and result in `entries`, in order, whichever protocol's shape it has. Entry 0 is the case's `messages`.
-- Whatever might be a call and is not understood is a piece of the kind `unknown`.
WITH lists AS (
    SELECT n, 0 AS entry, false AS is_listed, NULL::BIGINT AS slot, json_items(messages::JSON) AS items
    FROM chunk SEMI JOIN (FROM entries WHERE is_a_transcript) USING (n) WHERE messages IS NOT NULL
    UNION ALL
    SELECT n, entry, false, NULL, json_items(messages) FROM entries WHERE messages IS NOT NULL
    UNION ALL
    -- A list of calls goes before the last message, which is the answer.
    SELECT n, entry, true, coalesce(json_array_length(messages), 0), json_items(listed) FROM entries WHERE listed IS NOT NULL
),
items AS (
    SELECT n, entry, is_listed, slot, generate_subscripts(items, 1) AS number, unnest(items) AS item FROM lists
),
fields AS (
    SELECT *, from_json(item, '{
        "role": "VARCHAR", "type": "VARCHAR", "content": "JSON", "refusal": "VARCHAR", "tool_calls": "JSON", "function_call": "JSON",
        "tool_call_id": "VARCHAR", "name": "VARCHAR", "tool_name": "VARCHAR"
    }') AS message
    FROM items
),
messages AS (
    SELECT *,
           coalesce(message.role, CASE WHEN NOT is_listed THEN
               CASE message.type WHEN 'human' THEN 'user' WHEN 'ai' THEN 'assistant' WHEN 'tool' THEN 'tool' WHEN 'system' THEN 'system' END
           END) AS speaker,
           CASE WHEN speaker IN ('user', 'assistant') AND NOT starts_with(message.content, '"') THEN json_items(message.content) ELSE [] END AS blocks,
           CASE WHEN speaker = 'assistant' THEN json_keys(item) END AS keys
    FROM fields
),
examined AS (
    SELECT *,
           CASE WHEN speaker IN ('user', 'assistant') THEN coalesce(
               CASE WHEN starts_with(message.content, '"') THEN message.content ->> '$' ELSE nullif(text_of_blocks(blocks), '') END,
               message.refusal
           ) END AS said,
           -- Calls under a key of some other framework must not go unnoticed.
           list_filter(keys, lambda key: CASE
               WHEN key NOT IN ('role', 'content', 'tool_calls', 'function_call') AND regexp_matches(key, '(?i)tool|call|function|^actions?$|^parts$')
                   THEN json_extract(item, '/' || key)::VARCHAR NOT IN ('null', '[]', '{}', '""')
           END) AS strange_keys,
           [{kind: 'block', text: NULL::VARCHAR, body: block} FOR block IN blocks IF NOT is_text_block(block)] AS other_blocks
    FROM messages
),
split AS (
    SELECT n, entry, is_listed, coalesce(slot, number) AS slot, number, speaker,
           speaker = 'user' AND len([each FOR each IN other_blocks IF (each.body ->> 'type') = 'tool_result']) = 0 AS opens,
           coalesce(message.tool_call_id, 'name ' || coalesce(message.name, message.tool_name)) AS answers,
           CASE
               WHEN speaker IS NULL THEN [{kind: if(is_listed, 'call', 'block'), text: NULL, body: item}]
               WHEN speaker IN ('tool', 'function') THEN [{kind: 'result', text: coalesce(result_text(message.content), ''), body: NULL}]
               WHEN speaker IN ('system', 'developer') THEN []
               WHEN speaker = 'user' THEN other_blocks || if(said IS NULL AND NOT opens, [], [{kind: 'text', text: coalesce(said, ''), body: NULL}])
               WHEN speaker <> 'assistant' OR len(strange_keys) > 0 OR NOT list_has_any(keys, ['content', 'tool_calls', 'function_call', 'refusal'])
                   THEN [{kind: 'unknown', text: NULL, body: item}]
               ELSE if(said <> '', [{kind: 'text', text: said, body: NULL}], []) || other_blocks || [
                   {kind: 'call', text: NULL, body: call} FOR call IN json_items(message.tool_calls) || json_items(message.function_call)
               ]
           END AS parts
    FROM examined
),
parts AS (
    SELECT * EXCLUDE (parts), generate_subscripts(parts, 1) AS part, unnest(parts, max_depth := 2) FROM split
),
bodies AS (
    SELECT *, from_json(body, '{
        "type": "VARCHAR", "id": "VARCHAR", "call_id": "VARCHAR", "tool_use_id": "VARCHAR", "name": "JSON",
        "function": {"name": "JSON", "arguments": "JSON"}, "arguments": "JSON", "args": "JSON", "kwargs": "JSON", "input": "JSON",
        "parameters": "JSON", "result": "JSON", "output": "JSON", "content": "JSON"
    }') AS found
    FROM parts
),
named AS (
    SELECT *, coalesce(found.function.name, found.name, CASE WHEN is_listed THEN body END) AS name_json,
           coalesce(found.function.arguments, found.arguments, found.args, found.kwargs, found.input, found.parameters) AS given,
           CASE
               WHEN kind NOT IN ('call', 'block') THEN kind
               WHEN found.type = 'function_call_output' OR suffix(found.type, 'tool_result') THEN 'result'
               WHEN starts_with(name_json, '"') AND name_json::VARCHAR <> '""' AND (
                   kind = 'call' OR (found.type IS NULL AND given IS NOT NULL)
                   OR found.type IN ('function', 'function_call', 'tool_call', 'tool_use', 'server_tool_use', 'mcp_tool_use', 'mcp_call')
               ) THEN 'call'
               WHEN found.type IN ('thinking', 'redacted_thinking', 'reasoning') THEN NULL
               WHEN speaker = 'user' AND regexp_matches(found.type, 'image|audio|file|document') THEN NULL
               ELSE 'unknown'
           END AS found_kind
    FROM bodies
),
argued AS (
    SELECT *, CASE WHEN found_kind = 'call' THEN name_json ->> '$' END AS name,
           CASE WHEN found_kind = 'call' THEN coalesce(nullif(trim(given ->> '$'), ''), '{}') END AS written,
           CASE WHEN found_kind = 'call' THEN strict_json(written) END AS parsed
    FROM named WHERE found_kind IS NOT NULL
)
SELECT n, entry, is_listed, found_kind AS kind, speaker, name,
       row_number() OVER (PARTITION BY n ORDER BY entry, slot, NOT is_listed, number, part) AS place,
       coalesce(opens AND found_kind = 'text', false) AS opens,
       CASE found_kind
           WHEN 'call' THEN coalesce(found.call_id, found.id, 'name ' || name)
           WHEN 'result' THEN coalesce(found.call_id, found.tool_use_id, answers)
       END AS call_id,
       CASE found_kind WHEN 'text' THEN text WHEN 'unknown' THEN body::VARCHAR END AS text,
       coalesce(parsed::VARCHAR, written) AS arguments,
       CASE found_kind
           WHEN 'call' THEN result_text(coalesce(found.result, found.output))
           WHEN 'result' THEN coalesce(text, result_text(coalesce(found.output, found.content)), '')
       END AS result,
       CASE
           WHEN found_kind = 'unknown' THEN 'this is not a message or a tool call of a known shape: ' || brief(body::VARCHAR)
           WHEN found_kind <> 'call' THEN NULL
           WHEN parsed IS NULL THEN 'the arguments of ' || name || ' are not JSON: ' || brief(written)
           WHEN NOT starts_with(parsed, '{') THEN 'the arguments of ' || name || ' are not a JSON object: ' || brief(written)
           WHEN repeats_a_key(parsed) THEN 'the arguments of ' || name || ' have a key twice: ' || brief(written)
       END AS problem
FROM argued
