-- A conversation whose recorded output is a list of replies, one a turn, as it would be stored had it been called.
-- A list that has the user's messages too is a whole transcript, which grading reads.
WITH listed AS (
    SELECT *,
           CASE WHEN turns IS NOT NULL AND status IN ('ok', 'exception') AND try(json_type(output)) = 'ARRAY'
                     AND NOT list_contains(try(json_extract_string(output, '$[*].role')), 'user')
                THEN try(json_extract_string(output, '$[*]')) END AS replies
    FROM recorded_calls
),
judged AS (
    SELECT *, list_position(replies, NULL) AS gap,
           CASE WHEN status <> 'ok' THEN NULL
                WHEN gap IS NOT NULL THEN 'turn ' || gap || ': the recorded reply is null'
                WHEN len(replies) < len(turns) THEN 'turn ' || (len(replies) + 1) || ': the recording has no reply'
                WHEN len(replies) > len(turns)
                    THEN 'the recording has ' || len(replies) || ' replies, and the case ends at turn ' || len(turns)
           END AS fault
    FROM listed
)
SELECT * EXCLUDE (replies, gap, fault) REPLACE (
    CASE WHEN fault IS NULL THEN status WHEN len(replies) > len(turns) THEN 'malformed' ELSE 'missing' END AS status,
    coalesce(fault, error) AS error,
    if(replies IS NULL, output, replies[-1]) AS output,
    if(replies IS NULL, transcript, to_json(list_transform(replies, lambda reply, turn: {
        say: turns[turn], output: reply, reasoning: if(turn = len(replies), reasoning, NULL), messages: NULL::JSON
    }))::VARCHAR) AS transcript
)
FROM judged
