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
    SELECT *, lower(trim(json_extract_string(body, '$.verdict'))) AS said,
           json_extract_string(body, '$.reason') AS said_why,
           coalesce(json_type(body, '$.evidence'), 'NULL') AS evidence_type,
           json_extract(body, '$.evidence[*]') AS items,
           quotable(answer) AS quotable_answer,
           list_transform(sources, lambda source: source.id) AS source_ids,
           list_transform(sources, lambda source: quotable(source.text)) AS quotable_sources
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
               WHEN said IS NULL OR said NOT IN ('supported', 'unsupported', 'uncertain')
                   THEN 'the judge''s verdict is ' || coalesce(brief(said), 'missing') || ', not supported, unsupported or uncertain'
               WHEN evidence_type NOT IN ('ARRAY', 'NULL') THEN 'the judge''s evidence is not a list'
               WHEN said = 'supported' AND len(evidence) = 0 THEN 'the judge said supported and gave no evidence'
               WHEN said = 'supported' AND contains(quotable_answer || array_to_string(quotable_sources, ''), quotable(body))
                   THEN 'the judge''s reply is copied from the text that it was judging'
               ELSE list_filter(list_transform(evidence, lambda quote: CASE
                   WHEN NOT quote.is_object THEN 'the judge''s evidence is not a list of objects'
                   WHEN said = 'supported' AND NOT (has_words(quote.claim) AND has_words(quote.ground))
                       THEN 'the judge said supported without quoting both the answer and a source'
                   WHEN NOT contains(quotable_answer, quotable(quote.claim))
                       THEN 'the judge quoted "' || brief(quote.claim) || '", which is not in the answer'
                   WHEN NOT has_words(quote.ground) THEN NULL
                   WHEN NOT list_contains(source_ids, quote.source)
                       THEN 'the judge quoted the source "' || brief(quote.source) || '", which it was not given'
                   WHEN NOT contains(quotable_sources[list_position(source_ids, quote.source)], quotable(quote.ground))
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
       CASE verdict
           WHEN 'failed' THEN 'the judge''s call failed: ' || concat_ws(': ', coalesce(status, 'calling stopped first'), brief(split_part(error, chr(10), 1)))
           WHEN 'unreadable' THEN coalesce(fault, 'the judge''s reply is empty')
           ELSE if(is_asked, concat_ws(': ', 'the judge says ' || said, brief(nullif(said_why, ''))), 'there is no source to hold the answer against')
       END AS reason,
       CASE WHEN verdict = 'unsupported' THEN nullif(evidence[1].claim, '') END AS claim
FROM examined
