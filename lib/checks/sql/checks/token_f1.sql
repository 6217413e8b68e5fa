-- The best overlap of words between the answer and a reference, by SQuAD's rules.
SELECT row_key,
       if(answers IS NULL, 'not_applicable', 'scored') AS outcome,
       list_max(list_transform(reference_words, lambda reference: CASE
           WHEN len(words) = 0 OR len(reference) = 0 THEN (words = reference)::DOUBLE
           -- A word counts as often as both sides have it.
           ELSE 2 * coalesce(list_sum(list_transform(list_distinct(reference), lambda word: least(
               len(list_filter(words, lambda other: other = word)),
               len(list_filter(reference, lambda other: other = word))
           ))), 0)::DOUBLE / (len(words) + len(reference))
       END)) AS score,
       if(answers IS NULL, 'the case has no reference answers', 'too few words match a reference') AS reason,
       wanted AS expected,
       to_json(answer) AS actual
FROM tokenized
