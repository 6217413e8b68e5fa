-- From raw replies to verdicts: one row for each distinct judge input in `asked`.
WITH inputs AS (
    SELECT DISTINCT ON (input_hash) input_hash, answer, sources FROM asked
),
counting AS (
    SELECT input_hash, status, output, error, cost FROM judge_replies SEMI JOIN inputs USING (input_hash)
    QUALIFY row_number() OVER (
        PARTITION BY input_hash ORDER BY status <> 'ok', if(status = 'ok', 1, -1) * epoch_us(stored_at), output
    ) = 1
),
-- Thinking is dropped up to its closing tag, which the thinking or the verdict may also quote.
replies AS (
    SELECT *, CASE WHEN status = 'ok' AND split_thinking(output).answer IS NOT NULL THEN
               [output, regexp_replace(output, '(?s)^.*?' || thinking_end(), ''),
                regexp_replace(output, '(?s)^.*' || thinking_end(), '')]
           END AS texts
    FROM inputs LEFT JOIN counting USING (input_hash)
),
parsed AS (
    SELECT * EXCLUDE (texts),
           list_filter(list_transform(texts, lambda text: lone_object(text)), lambda body: json_valid(body))[1] AS body
    FROM replies
),
read AS (
    SELECT *, lower(trim(json_extract_string(body, '$.verdict'))) AS stated,
           nullif(json_extract(body, '$.score')::VARCHAR, 'null') AS given_score,
           CASE WHEN regexp_full_match(given_score, '"?-?\d+(?:\.\d+)?"?') THEN trim(given_score, '"')::DOUBLE END AS rated,
           CASE
               WHEN $passing::DOUBLE IS NULL OR stated = 'uncertain' THEN stated
               WHEN rated IS NOT NULL THEN if(rated >= $passing::DOUBLE, 'supported', 'unsupported')
               WHEN json_type(body, '$.score') = 'NULL' THEN 'uncertain'
           END AS said,
           json_extract_string(body, '$.reason') AS said_why,
           coalesce(json_type(body, '$.evidence'), 'NULL') AS evidence_type,
           json_extract(body, '$.evidence[*]') AS items,
           quotable_forms(answer) AS quotable_answer,
           list_transform(sources, lambda source: source.id) AS source_ids,
           list_transform(sources, lambda source: quotable_forms(source.text)) AS quotable_sources
    FROM parsed
),
quoted AS (
    SELECT *, list_transform(items, lambda item: {
               is_object: json_type(item) = 'OBJECT',
               claim: coalesce(json_extract_string(item, '$.answer_excerpt'), ''),
               source: coalesce(json_extract_string(item, '$.source_id'), ''),
               ground: coalesce(json_extract_string(item, '$.source_excerpt'), '')
           }) AS evidence
    FROM read
),
examined AS (
    SELECT *, CASE
               WHEN body IS NULL OR json_type(body) <> 'OBJECT' THEN 'the judge''s reply is not a JSON object: ' || brief(output)
               WHEN len(repeats(json_keys(body))) > 0 THEN 'the judge''s reply gives a field twice'
               WHEN $passing::DOUBLE IS NULL AND given_score IS NOT NULL
                   THEN 'the judge gave the score ' || brief(given_score) || ', and the check has no scale to read it on'
               WHEN $passing::DOUBLE IS NOT NULL AND (said IS NULL OR rated NOT BETWEEN $worst::INT AND $best::INT
                   OR (given_score IS NOT NULL AND rated IS NULL))
                   THEN concat('the judge''s score is ', coalesce(brief(given_score), 'missing'), ', not a number from ', $worst::INT, ' to ', $best::INT)
               WHEN said IS NULL OR NOT list_contains($words::VARCHAR[], said)
                   THEN concat('the judge''s verdict is ', coalesce(brief(said), 'missing'), ', not ', listed(($words::VARCHAR[])[:-2]), ' or uncertain')
               WHEN stated <> said AND (said = 'supported' OR list_contains($words::VARCHAR[], stated))
                   THEN concat('the judge''s verdict, ', brief(stated), ', does not go with its score of ', coalesce(given_score, 'null'))
               WHEN said NOT IN ('unsupported', 'uncertain')
                   AND contains(array_to_string(quotable_answer || flatten(quotable_sources), ''), quotable(body))
                   THEN 'the judge''s reply is copied from the text that it was judging'
               WHEN NOT $quotes::BOOLEAN THEN NULL
               WHEN evidence_type NOT IN ('ARRAY', 'NULL') THEN 'the judge''s evidence is not a list'
               WHEN said = 'supported' AND len(evidence) = 0 THEN 'the judge said supported and gave no evidence'
               ELSE list_filter(list_transform(evidence, lambda quote: CASE
                   WHEN NOT quote.is_object THEN 'the judge''s evidence is not a list of objects'
                   WHEN said = 'supported' AND NOT (has_words(quote.claim) AND has_words(quote.ground))
                       THEN 'the judge said supported without quoting both the answer and a source'
                   WHEN NOT is_quoted(quotable_answer, quote.claim)
                       THEN 'the judge quoted "' || brief(quote.claim) || '", which is not in the answer'
                   WHEN NOT has_words(quote.ground) THEN NULL
                   WHEN NOT list_contains(source_ids, quote.source)
                       THEN 'the judge quoted the source "' || brief(quote.source) || '", which it was not given'
                   WHEN NOT is_quoted(quotable_sources[list_position(source_ids, quote.source)], quote.ground)
                       THEN 'the judge quoted "' || brief(quote.ground) || '", which is not in the source ' || brief(quote.source)
               END), lambda found: found IS NOT NULL)[1]
           END AS fault
    FROM quoted
)
SELECT input_hash, cost, len(sources) > 0 AS is_asked,
       CASE
           WHEN NOT is_asked THEN 'uncertain'
           WHEN status IS DISTINCT FROM 'ok' THEN 'failed'
           WHEN fault IS NOT NULL OR said IS NULL THEN 'unreadable'
           ELSE said
       END AS verdict,
       CASE WHEN verdict IN ('supported', 'unsupported') THEN rated END AS score,
       CASE verdict
           WHEN 'failed' THEN 'the judge''s call failed: ' || concat_ws(': ', coalesce(status, 'calling stopped first'), brief(split_part(error, chr(10), 1)))
           WHEN 'unreadable' THEN coalesce(fault, 'the judge''s reply is empty')
           ELSE if(is_asked, concat_ws(': ', coalesce(
               'the judge gives ' || format('{:g} of {}, where {:g} passes', score, $best::INT, $passing::DOUBLE), 'the judge says ' || if(length(said) = 1, upper(said), said)
           ), brief(nullif(said_why, ''))), 'there is no source to hold the answer against')
       END AS reason,
       CASE WHEN verdict = 'unsupported' AND $quotes::BOOLEAN THEN nullif(evidence[1].claim, '') END AS claim
FROM examined
