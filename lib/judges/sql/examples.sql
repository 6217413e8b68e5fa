-- Labelled examples as rows of `to_judge`, read as the suite reads an output, so that a judge is measured on what it will see.
WITH said AS (
    SELECT * REPLACE (if($drops_thinking, coalesce(split_thinking(answer).answer, answer), answer) AS answer,
                      if($drops_thinking, coalesce(split_thinking(answer_b).answer, answer_b), answer_b) AS answer_b),
           list_transform(context, lambda passage: passage.id) AS ids
    FROM labelled
),
marked AS (
    SELECT *, CASE WHEN $cites_inline AND len(citations) = 0
               THEN flatten(list_transform(markers_in(answer, ids, ids || documents_of(ids, $document_id)), lambda marker: marker.ids))
               ELSE citations
           END AS cited
    FROM said
)
SELECT case_id, 1::BIGINT AS trial, question, answer, answer_b, context, answers, rubric,
       list_filter(ids, lambda id: is_cited(id, cited, $document_id)) AS citations
FROM marked
