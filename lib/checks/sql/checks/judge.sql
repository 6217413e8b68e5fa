-- A judge accepts the answer. Where it could not decide, the label that reviewers agree on stands in.
WITH heard AS (
    SELECT case_id, trial, verdict, reason AS said_why, claim, label, reviewers
    FROM judge_inputs JOIN judge_verdicts USING (input_hash) LEFT JOIN judge_settled USING (input_hash)
),
ruled AS (
    SELECT row_key, answer, claim,
           CASE
               WHEN label IS NOT NULL THEN
                   [if(label = 'supported', 'pass', 'fail'), listed(reviewers) || ' labelled it ' || label || ' after this: ' || said_why]
               WHEN verdict IS NOT NULL THEN [
                   CASE verdict WHEN 'supported' THEN 'pass' WHEN 'unsupported' THEN 'fail' WHEN 'uncertain' THEN 'uncertain' ELSE 'error' END,
                   said_why
               ]
               WHEN expected_behavior <> 'answer' AND behavior = expected_behavior
                   THEN ['not_applicable', 'the system was right to ' || behavior]
               WHEN $sources::VARCHAR = 'references' AND answers IS NULL THEN ['not_applicable', 'the case has no reference answers']
               WHEN abstained OR coalesce(is_blank(answer), true) THEN ['fail', 'gave no answer where it should ' || expected_behavior]
               WHEN $sources::VARCHAR = 'transcript' AND why_unread IS NOT NULL THEN ['fail', why_unread]
               WHEN $sources::VARCHAR = 'references' THEN ['fail', 'answered where no answer is accepted']
               WHEN $sources::VARCHAR = 'cited' AND len(dangling) > 0 THEN ['fail', 'the marker [' || listed(dangling) || '] points at no source']
               WHEN $sources::VARCHAR = 'cited' THEN ['fail', 'cites none of the passages']
           END AS ruling
    FROM subject LEFT JOIN heard USING (case_id, trial)
)
SELECT row_key, ruling[1] AS outcome, NULL AS score, ruling[2] AS reason, 'supported' AS expected, coalesce(claim, answer) AS actual
FROM ruled
