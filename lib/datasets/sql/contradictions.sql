-- Cases that the right answer would fail.
WITH heard AS (
    SELECT case_id, split, relevant_ids, allowed_ids, required_facts, answers,
           all_readings(flatten(forbidden_claims)) AS forbidden,
           CASE WHEN len(forbidden) > 0 THEN
               [fact FOR fact IN flatten(required_facts) IF says(readings(fact), forbidden)]
           END AS forbidden_facts,
           CASE WHEN len(forbidden) > 0 THEN
               [answer FOR answer IN answers IF says(readings(answer), forbidden)]
           END AS forbidden_answers,
           CASE WHEN allowed_ids IS NOT NULL THEN outside(relevant_ids, allowed_ids) END AS out_of_scope
    FROM cases
)
SELECT case_id AS id, if_held_out(case_id, split) AS held_out_ids,
       concat_ws('; ',
           'relevant but not in allowed_ids: ' || listed(nullif(out_of_scope, [])),
           'required and forbidden: ' || listed(nullif(forbidden_facts, [])),
           'accepted as an answer and forbidden: ' || listed(nullif(forbidden_answers, []))
       ) AS reason
FROM heard WHERE reason <> ''
