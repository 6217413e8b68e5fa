-- The outputs that need a judge's verdict. checks/judge.sql decides the others without one.
WITH told AS (
    SELECT case_id, trial, answer, cited_chunks, dangling, answers, rubric, why_unread,
           CASE WHEN $sources::VARCHAR = 'transcript' THEN steps_as_sources(transcript) END AS steps,
           concat_ws(chr(10), nullif(array_to_string(list_transform(
               json_extract(messages, '$[*]'), lambda turn: (turn ->> 'role') || ': ' || (turn ->> 'content')
           ), chr(10)), ''), question, CASE WHEN turns IS NOT NULL THEN dialogue(transcript, turns) END,
               CASE WHEN question IS NULL AND messages IS NULL AND turns IS NULL THEN vars END) AS asked,
           -- A system that does its own retrieval shows its passages in the output.
           if(len(context) > 0, [{id: passage.id, text: passage.text, listed_as: passage.id} FOR passage IN context], coalesce(list_filter(
               list_transform(json_extract(json_extract(value, $retrieved), '$[*]'), lambda item: {
                   id: coalesce(json_extract_string(item, '$.id'), json_extract_string(item, $retrieved_item)),
                   text: json_extract_string(item, '$.text'),
                   listed_as: json_extract_string(item, $retrieved_item)
               }),
               lambda passage: passage.id IS NOT NULL AND passage.text IS NOT NULL
           ), [])) AS passages
    FROM subject
    WHERE why_unfit IS NULL AND NOT is_blank(answer)
      -- A right refusal or question claims nothing that a source could support, but it has a style.
      AND if(expected_behavior <> 'answer' AND behavior = expected_behavior, NOT $quotes::BOOLEAN, abstained IS NOT true)
),
shown AS (
    SELECT case_id, trial, asked AS question, answer, answers, rubric, dangling, why_unread,
           CASE WHEN $sources::VARCHAR = 'transcript' THEN coalesce(steps, [{id: 'user-1', text: asked}])
                ELSE [{id: passage.id, text: passage.text} FOR passage IN passages] END AS context,
           [passage.id FOR passage IN passages
               IF is_cited(passage.id, cited_chunks, $document_id) OR is_cited(passage.listed_as, cited_chunks, $document_id)] AS citations
    FROM told
)
FROM shown
WHERE CASE $sources::VARCHAR
    WHEN 'references' THEN len(answers) > 0
    WHEN 'cited' THEN len(dangling) = 0 AND (len(context) = 0 OR len(citations) > 0)
    WHEN 'transcript' THEN why_unread IS NULL
    WHEN 'case' THEN NOT regexp_matches(rubric, $placeholder)
    ELSE true
END
