-- What the retrieval measures share. A measure's own file gives `measured` from `ranking`.
WITH ranking AS (
    SELECT row_key, retrieved, judgments, judged_grades, top(ranked_grades, $k) AS grades,
           count_relevant(judged_grades, $min_grade) AS relevant
    FROM subject
),
measured AS (
{check})
SELECT row_key,
       CASE WHEN relevant = 0 THEN 'not_applicable' WHEN grades IS NULL THEN 'fail' ELSE 'scored' END AS outcome,
       if(outcome = 'scored', measure, 0) AS score,
       outcome = 'fail' OR (outcome = 'scored' AND score < $minimum::DOUBLE) AS falls_short,
       CASE WHEN falls_short THEN list_transform(
           list_filter(judgments, lambda judgment: judgment.grade >= $min_grade), lambda judgment: judgment.id
       ) END AS wanted,
       CASE WHEN falls_short THEN top(without_repeats(retrieved), $k) END AS given,
       CASE
           WHEN outcome = 'not_applicable' THEN 'the case has no relevant document'
           WHEN outcome = 'fail' THEN 'the retrieved documents are not a list of ids'
           WHEN falls_short THEN coalesce(
               'did not retrieve ' || listed(nullif(outside(wanted, given), [])) || coalesce(' in the first ' || $k::BIGINT, ''),
               'every relevant document was retrieved, but among or behind less relevant ones'
           )
       END AS reason,
       CASE WHEN falls_short THEN to_json(wanted) END AS expected,
       CASE WHEN falls_short THEN coalesce(to_json(given)::VARCHAR, 'not a list') END AS actual,
       CASE WHEN outcome = 'fail' THEN 'not_ids' END AS cause
FROM measured
