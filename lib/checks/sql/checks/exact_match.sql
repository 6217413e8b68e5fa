-- The answer is one of the references, by SQuAD's rules.
SELECT row_key,
       CASE
           WHEN answers IS NULL THEN 'not_applicable'
           WHEN list_contains(reference_words, words) THEN 'pass'
           ELSE 'fail'
       END AS outcome,
       NULL AS score,
       CASE
           WHEN answers IS NULL THEN 'the case has no reference answers'
           WHEN answers = [] THEN 'answered a question that has no answer'
           WHEN is_blank(answer) THEN 'gave no answer'
           ELSE 'the answer matches no reference'
       END AS reason,
       wanted AS expected,
       to_json(answer) AS actual
FROM tokenized
