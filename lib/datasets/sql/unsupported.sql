-- Required facts, or accepted answers, that no passage of the case's context states. A case without context is left out.
WITH labelled AS (
    SELECT case_id, split, context, if($label = 'answers', [[answer] FOR answer IN answers], required_facts) AS facts
    FROM cases WHERE len(context) > 0 AND len(facts) > 0
),
passages AS (SELECT case_id, unnest(context).text AS text FROM labelled),
-- Many cases share a passage, and reading it is the slow part.
sources AS (SELECT text, readings(text) AS said FROM (SELECT DISTINCT text FROM passages)),
sought AS (
    SELECT case_id, split, fact, all_readings(fact) AS wordings FROM (SELECT case_id, split, unnest(facts) AS fact FROM labelled)
),
absent AS (
    SELECT case_id, split, fact FROM sought JOIN passages USING (case_id) JOIN sources USING (text)
    GROUP BY ALL HAVING NOT bool_or(says(said, wordings))
)
SELECT case_id AS id, if_held_out(case_id, split) AS held_out_ids, quoted_facts(list_sort(list(fact))) AS reason
FROM absent GROUP BY case_id, split
