-- What was said and called in each output, from `pieces`: once, in its turn, and each call with its result.
WITH openings AS (
    SELECT n, entry, list({place: place, text: trim(text)} ORDER BY place) FILTER (opens) AS users, max(place) AS last_place
    FROM pieces GROUP BY n, entry
),
prompted AS (
    SELECT entries.n, entries.entry, is_whole, turns, trim(say) AS say, own.users,
           coalesce([each.text FOR each IN history.users], []) AS heard,
           CASE WHEN turns IS NOT NULL THEN heard || [trim(each) FOR each IN turns[:entries.entry - 1]]
                WHEN question IS NULL AND entries.say IS NOT NULL THEN heard[:-2] ELSE heard END AS earlier,
           if(is_whole, coalesce([trim(each) FOR each IN turns[2:]], []), []) AS later,
           history.last_place - history.users[-1].place AS after_last_user,
           -- With no user's message but those of the reply before, it starts where that one ended.
           CASE WHEN [each.text FOR each IN own.users] = [each.text FOR each IN previous.users]
                     AND NOT list_contains(earlier, trim(entries.say)) AND NOT list_contains([each.text FOR each IN own.users], trim(entries.say))
                THEN own.users[-1].place + previous.last_place - previous.users[-1].place + 1 END AS after_echo
    FROM entries JOIN (SELECT n, question FROM chunk) USING (n) JOIN openings AS own USING (n, entry)
    LEFT JOIN (FROM openings WHERE entry = 0) AS history USING (n)
    LEFT JOIN openings AS previous ON previous.n = entries.n AND previous.entry = entries.entry - 1
    WHERE is_a_transcript AND own.users IS NOT NULL
),
-- An application may echo all that came before. Its own part starts at the user's message: found by its text, else by counting.
starts AS (
    SELECT n, entry,
           [{place: each.place, turn: entry - list_position(list_reverse(earlier)[:entry - 1], each.text)} FOR each IN users] AS earlier_starts,
           CASE WHEN say IS NULL THEN users[least(len(users), len(earlier))].place + after_last_user + 1
                WHEN after_echo IS NOT NULL THEN after_echo ELSE coalesce(
               item_between([each FOR each IN users IF each.text = say],
                            len([each FOR each IN earlier IF each = say]), len([each FOR each IN later IF each = say])),
               item_between(users, len(earlier), len(later))
           ).place END AS start,
           -- Where there are too many, some of the user's messages are the application's own.
           CASE WHEN is_whole THEN [
               each.place FOR each IN users IF each.place > start AND (
                   turns IS NULL OR len([other FOR other IN users IF other.place > start]) <= len(later) OR list_contains(later, each.text)
               )
           ] ELSE [] END AS later_starts
    FROM prompted
),
calls AS (FROM pieces WHERE kind = 'call'),
-- A listed call is one in the messages only if it has the same arguments, or gives none.
twins AS (
    SELECT n, entry, place, name, is_listed, has_arguments,
           is_listed AND has_arguments AND row_number() OVER (PARTITION BY n, entry, name, spelled, is_listed, has_arguments ORDER BY place)
               <= count(*) FILTER (NOT is_listed) OVER (PARTITION BY n, entry, name, spelled) AS is_twin
    FROM (
        SELECT *, coalesce(try(json_canonical(arguments)::VARCHAR), arguments) AS spelled
        FROM calls SEMI JOIN (FROM entries WHERE is_a_transcript AND listed IS NOT NULL) USING (n, entry)
    )
),
-- A call is left out only if it has been counted, or was in the case.
repeated AS (
    SELECT n, place FROM (FROM calls JOIN starts USING (n, entry) WHERE place < start AND NOT is_listed) AS echo
    SEMI JOIN calls AS first ON first.n = echo.n AND first.name = echo.name AND first.entry < echo.entry
        AND (first.arguments = echo.arguments OR try(json_canonical(first.arguments) = json_canonical(echo.arguments)))
    UNION ALL
    SELECT n, place FROM twins
    QUALIFY is_twin OR is_listed AND NOT has_arguments AND row_number() OVER (PARTITION BY n, entry, name, is_listed, has_arguments ORDER BY place)
        <= sum((NOT is_listed)::INT - is_twin::INT) OVER (PARTITION BY n, entry, name)
),
-- Ids may be used twice, so a result belongs to the nearest call before it.
paired AS (
    SELECT n, entry, place, kind, result, max(place) FILTER (kind = 'call') OVER (PARTITION BY n, call_id ORDER BY place) AS call_place
    FROM pieces WHERE kind IN ('call', 'result')
),
results AS (
    SELECT n, call_place AS place, arg_max(result, paired.place) AS answered FROM paired WHERE kind = 'result' GROUP BY n, call_place
),
own AS (
    SELECT n, entry, place, is_listed, NOT is_listed AND (kind <> 'text' OR speaker = 'assistant') AS is_from_assistant,
           coalesce(
               -- A call that only a later reply shows is still that of the turn in which it stands.
               CASE WHEN place < start AND NOT is_listed THEN [each.turn FOR each IN earlier_starts IF each.place < place][-1] END,
               entry + coalesce(len([each FOR each IN later_starts IF each <= place]), 0)
           ) AS turn,
           CASE kind WHEN 'text' THEN speaker WHEN 'call' THEN 'tool' ELSE 'unknown' END AS role,
           if(kind = 'result', result, text) AS text, name, arguments,
           CASE WHEN kind = 'call' THEN coalesce(answered, result) END AS result,
           if(kind = 'result', 'a tool''s result follows no call with its id: ' || brief(result), problem) AS problem
    FROM pieces LEFT JOIN starts USING (n, entry) LEFT JOIN results USING (n, place)
    ANTI JOIN repeated USING (n, place)
    ANTI JOIN (FROM paired WHERE kind = 'result' AND call_place IS NOT NULL) USING (n, place)
    WHERE entry > 0 AND (kind IN ('call', 'unknown') OR place >= coalesce(start, 0))
),
whole AS (
    FROM own
    UNION ALL BY NAME
    SELECT n, entry, 0 AS place, entry AS turn, 'user' AS role, say AS text
    FROM entries ANTI JOIN starts USING (n, entry) WHERE has_steps AND say IS NOT NULL
    UNION ALL BY NAME
    SELECT n, entry, 1::BIGINT << 62 AS place, entry AS turn, 'assistant' AS role, answer AS text
    FROM entries ANTI JOIN (FROM own WHERE role = 'assistant') USING (n, entry) WHERE answer <> ''
)
SELECT n, row_number() OVER in_order AS position, turn::BIGINT AS turn,
       CASE WHEN role = 'tool' THEN count(*) FILTER (role = 'tool') OVER in_order END AS step,
       role, text, name, arguments, result, problem, is_listed, entry, is_from_assistant
FROM whole
WINDOW in_order AS (PARTITION BY n ORDER BY entry, place)
