-- Every text, call and result in `entries`, in order, whichever protocol's shape it has. Entry 0 is the case's `messages`.
-- Whatever might be a call and is not understood is a piece of the kind `unknown`.
WITH lists AS (
    SELECT n, 0 AS entry, false AS is_listed, NULL::BIGINT AS slot, json_items(messages::JSON) AS items
    FROM chunk SEMI JOIN (FROM entries WHERE is_a_transcript) USING (n) WHERE messages IS NOT NULL
    UNION ALL
    SELECT n, entry, false, NULL, json_items(messages) FROM entries WHERE messages IS NOT NULL
    UNION ALL
    -- A list of calls goes before the last message, which is the answer.
    SELECT n, entry, true, coalesce(json_array_length(messages), 0),
           -- A bare name may be only the last of several, as a stream leaves it.
           if(starts_with(listed, '"'), [json_object('not_a_list', listed)], json_items(listed))
    FROM entries WHERE listed IS NOT NULL
),
wrapped AS (
    SELECT n, entry, is_listed, slot, generate_subscripts(items, 1) AS number, unnest(items) AS item FROM lists
),
items AS (SELECT * REPLACE (out_of_envelope(item) AS item) FROM wrapped),
fields AS (
    SELECT *, from_json(item, '{
        "role": "VARCHAR", "type": "VARCHAR", "content": "JSON", "refusal": "VARCHAR", "tool_calls": "JSON", "function_call": "JSON",
        "tool_call_id": "VARCHAR", "name": "VARCHAR", "tool_name": "VARCHAR", "status": "VARCHAR", "is_error": "JSON",
        "additional_kwargs": {"tool_calls": "JSON", "function_call": "JSON"}
    }') AS message
    FROM items
),
messages AS (
    SELECT *,
           coalesce(message.role, CASE WHEN NOT is_listed THEN
               CASE message.type WHEN 'human' THEN 'user' WHEN 'ai' THEN 'assistant' WHEN 'tool' THEN 'tool' WHEN 'system' THEN 'system' END
           END) AS speaker,
           CASE WHEN speaker IN ('user', 'assistant') AND NOT starts_with(message.content, '"') THEN json_items(message.content) ELSE [] END AS blocks,
           CASE WHEN speaker = 'assistant' THEN json_keys(item) END AS keys,
           json_items(message.tool_calls) || json_items(message.function_call) AS own_calls,
           -- LangChain keeps the provider's own form of the calls, which is sometimes the only one.
           json_items(message.additional_kwargs.tool_calls) || json_items(message.additional_kwargs.function_call) AS raw_calls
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
                   THEN is_filled(json_extract(item, '/' || key))
           END) AS strange_keys,
           if(len(raw_calls) > len(own_calls), raw_calls, own_calls) AS calls,
           -- A tool's result may quote any JSON.
           CASE WHEN speaker IS NOT NULL AND (speaker <> 'assistant' OR len(calls) = 0) AND holds_a_call(item)
                THEN holds_a_call(json_merge_patch(item, '{"content": null, "artifact": null}')) END AS hides_a_call,
           [{kind: 'block', text: NULL::VARCHAR, body: block} FOR block IN blocks IF NOT is_text_block(block)] AS other_blocks
    FROM messages
),
split AS (
    SELECT n, entry, is_listed, coalesce(slot, number) AS slot, number, speaker,
           speaker = 'user' AND len([each FOR each IN other_blocks IF (each.body ->> 'type') = 'tool_result']) = 0 AS opens,
           coalesce(message.tool_call_id, 'name ' || coalesce(message.name, message.tool_name)) AS answers,
           message.status = 'error' OR is_filled(message.is_error) AS reports_an_error,
           CASE
               WHEN speaker IS NULL THEN [{kind: if(is_listed, 'call', 'block'), text: NULL, body: item}]
               WHEN hides_a_call THEN [{kind: 'unknown', text: NULL, body: item}]
               WHEN speaker IN ('tool', 'function') THEN [{kind: 'result', text: coalesce(result_text(message.content), ''), body: NULL}]
               WHEN speaker IN ('system', 'developer') THEN []
               WHEN speaker = 'user' THEN other_blocks || if(said IS NULL AND NOT opens, [], [{kind: 'text', text: coalesce(said, ''), body: NULL}])
               WHEN speaker <> 'assistant' OR len(strange_keys) > 0 OR NOT list_has_any(keys, ['content', 'tool_calls', 'function_call', 'refusal'])
                   THEN [{kind: 'unknown', text: NULL, body: item}]
               ELSE if(said <> '', [{kind: 'text', text: said, body: NULL}], []) || other_blocks || [{kind: 'call', text: NULL, body: call} FOR call IN calls]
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
        "parameters": "JSON", "tool": "JSON", "tool_input": "JSON", "input_parameters": "JSON",
        "result": "JSON", "output": "JSON", "content": "JSON", "error": "JSON", "is_error": "JSON"
    }') AS found
    FROM parts
),
named AS (
    SELECT *, coalesce(found.function.name, found.name, CASE WHEN found.tool_input IS NOT NULL THEN found.tool WHEN is_listed THEN body END) AS name_json,
           [found.function.arguments, found.arguments, found.args, found.kwargs, found.input, found.parameters, found.tool_input, found.input_parameters] AS places,
           [each FOR each IN places IF is_filled(each)] AS filled,
           coalesce(filled[1], list_any_value(places)) AS given,
           -- Another name, other arguments or further calls, where they are not read.
           CASE WHEN kind IN ('call', 'block') THEN list_unique(filled) > 1 OR len([
               key FOR key IN json_keys(body) IF CASE
                   WHEN key NOT IN ('type', 'id', 'call_id', 'name', 'function', 'arguments', 'args', 'kwargs', 'input', 'parameters',
                                    'tool_input', 'input_parameters', 'result', 'output', 'content', 'error', 'caller', 'message_log')
                       THEN is_unread(key, json_extract(body, '/' || key), name_json, len(filled) > 0)
               END
           ]) > 0 OR CASE WHEN len(filled) = 0 THEN NOT list_has_all(['name', 'arguments'], json_keys(body, '$.function')) END END AS has_more,
           CASE
               WHEN kind NOT IN ('call', 'block') THEN kind
               WHEN found.type = 'function_call_output' OR suffix(found.type, 'tool_result') THEN 'result'
               WHEN starts_with(name_json, '"') AND regexp_full_match(name_json ->> '$', '[\pL\pM\pN_.:/@-]+') AND has_more IS NOT true AND (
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
           CASE WHEN found_kind = 'call' THEN strict_json(written) END AS parsed,
           CASE found_kind
               WHEN 'call' THEN result_text(coalesce(found.result, found.output))
               WHEN 'result' THEN coalesce(text, result_text(coalesce(found.output, found.content)), '')
           END AS returned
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
       given IS NOT NULL AS has_arguments,
       CASE
           WHEN found_kind NOT IN ('call', 'result') THEN NULL
           WHEN is_filled(found.error) THEN as_an_error(concat_ws(chr(10), nullif(found.error ->> '$', 'true'), nullif(returned, '')))
           WHEN is_filled(found.is_error) OR reports_an_error THEN as_an_error(coalesce(returned, ''))
           ELSE returned
       END AS result,
       CASE
           WHEN found_kind = 'unknown' THEN 'this is not a message or a tool call of a known shape: ' || brief(body::VARCHAR)
           WHEN found_kind <> 'call' THEN NULL
           WHEN parsed IS NULL THEN 'the arguments of ' || name || ' are not JSON: ' || brief(written)
           WHEN NOT starts_with(parsed, '{') THEN 'the arguments of ' || name || ' are not a JSON object: ' || brief(written)
           WHEN repeats_a_key(parsed) THEN 'the arguments of ' || name || ' have a key twice: ' || brief(written)
       END AS problem
FROM argued
