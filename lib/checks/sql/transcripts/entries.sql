-- One row for each raw reply of the outputs in `chunk`, with the messages and the list of calls that it reports.
WITH listed AS (
    SELECT n, turns, transcript IS NOT NULL OR turns IS NOT NULL AS is_a_conversation,
           coalesce(question, CASE WHEN (messages ->> '$[#-1].role') = 'user' AND json_type(messages, '$[#-1].content') = 'VARCHAR'
                                   THEN messages ->> '$[#-1].content' END) AS asked,
           coalesce(nullif(CASE
               WHEN transcript IS NOT NULL
                   THEN from_json(transcript, '[{"output": "VARCHAR", "reasoning": "VARCHAR", "messages": "JSON"}]')
               -- A recording has one reply a turn, unless the suite says that the list itself is messages or calls.
               WHEN turns IS NOT NULL AND starts_with(strict_json(output), '[')
                    AND ('$' NOT IN ($messages, $tool_calls) OR regexp_matches(output, '^\s*\[\s*\['))
                   THEN [{output: reply ->> '$', reasoning: NULL, messages: NULL} FOR reply IN json_extract(output, '$[*]')]
           END, []), [{output: output, reasoning: reasoning, messages: NULL}]) AS replies
    FROM chunk
),
given AS (
    SELECT n, turns, asked, is_a_conversation, len(replies) AS replies, generate_subscripts(listed.replies, 1) AS entry,
           unnest(listed.replies, max_depth := 2)
    FROM listed
),
unwrapped AS (
    SELECT *, messages IS NOT NULL AS by_model, if($drops_thinking, split_thinking(output).answer, output) AS reply FROM given
),
parsed AS (
    SELECT *, strict_json(if($code_fence, coalesce(in_fence(reply), reply), reply)) AS value FROM unwrapped
),
extracted AS (
    SELECT *, json_extract(value, [$messages, $tool_calls, $answer, '$.earlier_events']) AS latest FROM parsed
),
located AS (
    SELECT *, [after_earlier(latest[1], json_items(latest[4]), $messages), after_earlier(latest[2], json_items(latest[4]), $tool_calls), latest[3]] AS parts,
           CASE WHEN parts[1]::VARCHAR NOT IN ('null', '[]') AND NOT by_model THEN parts[1] END AS reported,
           CASE WHEN parts[2]::VARCHAR <> 'null' AND NOT by_model THEN parts[2] END AS listed
    FROM extracted
)
SELECT n, entry, turns, output, reasoning, by_model, listed,
       coalesce(turns[entry], asked) AS say,
       coalesce(messages, reported) AS messages,
       reported IS NOT NULL AS is_a_transcript,
       -- One reply may hold the whole conversation.
       replies = 1 AND is_a_transcript AND coalesce(len(turns) > 1, true) AS is_whole,
       is_a_conversation OR is_a_transcript OR listed IS NOT NULL AS has_steps,
       CASE WHEN has_steps THEN CASE
           WHEN starts_with(value, '{') THEN coalesce(parts[3] ->> '$', CASE WHEN reported IS NULL AND listed IS NULL THEN reply END)
           WHEN reported IS NULL AND listed IS NULL THEN coalesce(value ->> '$', reply)
       END END AS answer,
       CASE
           WHEN by_model THEN NULL
           WHEN $moves_messages AND reported IS NULL THEN $messages
           WHEN $moves_tool_calls AND listed IS NULL THEN $tool_calls
           WHEN reported IS NULL AND listed IS NULL AND NOT $keeps_calls THEN $messages || ' or ' || $tool_calls
       END AS silent_at,
       is_a_transcript AND (listed IS NULL OR $moves_messages) AND NOT $keeps_calls AS rests_on_messages,
       CASE WHEN reported IS NOT NULL OR listed IS NOT NULL THEN coalesce(repeats_a_key(value), false) ELSE false END AS is_ambiguous
FROM located
