-- The rows of replies.sql, with the steps in `given` in place of their own.
SELECT replies.* REPLACE (
    coalesce([each FOR each IN given.steps IF NOT is_a_turn OR each.turn = replies.turn], transcript) AS transcript
)
FROM replies LEFT JOIN given USING (case_id, trial)
