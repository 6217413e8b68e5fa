-- One verdict for each pair from those in its two orders. Here a and b are the pair's own, whichever was shown first.
WITH heard AS (
    SELECT case_id[:-4] AS case_id, trial, ends_with(orders.case_id, 'ba') AS is_swapped, input_hash, cost, reason,
           if(is_swapped AND verdict IN ('a', 'b'), translate(verdict, 'ab', 'ba'), verdict) AS choice,
           if(is_swapped AND label IN ('a', 'b'), translate(label, 'ab', 'ba'), label) AS chosen_label, reviewers, import_ids
    FROM orders JOIN verdicts USING (input_hash) LEFT JOIN agreed USING (input_hash)
),
both_orders AS (
    SELECT case_id, trial, list(choice ORDER BY is_swapped) AS choices, list(input_hash ORDER BY is_swapped) AS input_hashes,
           list(reason ORDER BY is_swapped) AS reasons,
           CASE WHEN bool_and(cost IS NOT NULL OR choice = 'failed') THEN sum(cost) END AS cost,
           CASE WHEN count(DISTINCT chosen_label) = 1 THEN min(chosen_label) END AS agreed_label,
           list_sort(list_distinct(flatten(list(reviewers)))) AS reviewers, flatten(list(import_ids)) AS import_ids
    FROM heard GROUP BY case_id, trial
)
SELECT * EXCLUDE (reasons, agreed_label),
       list_has_all(choices, ['a', 'b']) AS is_contradicted,
       CASE
           WHEN list_contains(choices, 'failed') THEN 'failed'
           WHEN list_contains(choices, 'unreadable') THEN 'unreadable'
           WHEN list_contains(choices, 'uncertain') THEN 'uncertain'
           WHEN is_contradicted THEN 'tie'
           -- A judge that leans to one place turns a real preference into a tie in one order, and that must not hide it.
           ELSE list_min(choices)
       END AS verdict,
       CASE
           WHEN is_contradicted THEN 'the judge chose the ' || if(choices[1] = 'a', 'first', 'second') || ' answer in both orders'
           WHEN verdict = choices[1] THEN reasons[1]
           ELSE reasons[2] || ' (in the swapped order)'
       END AS reason,
       CASE WHEN verdict IN ('uncertain', 'unreadable') THEN agreed_label END AS settled_as
FROM both_orders
