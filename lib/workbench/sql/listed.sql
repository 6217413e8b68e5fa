-- Every case of the candidate, in the order in which they are listed. With no comparison, outcomes alone give the kind.
CREATE TEMP TABLE listed AS
WITH paired AS (
    SELECT now.* REPLACE (
               coalesce({category}, '(none)') AS category,
               -- A critical check may have failed in a further trial, which only the change tells.
               now.is_critical OR coalesce(change <> 'fix' AND list_has_any(checks, $critical_checks::TEXT[]), false) AS is_critical
           ),
           shown_id, before.outcome AS baseline_outcome, checks,
           CASE
               WHEN change IS NOT NULL THEN change
               WHEN now.outcome = 'undecided' THEN 'undecided'
               WHEN NOT $is_compared AND before.outcome = 'pass' AND now.outcome = 'fail' THEN 'regression'
               WHEN NOT $is_compared AND before.outcome = 'fail' AND now.outcome = 'pass' THEN 'fix'
               WHEN now.outcome = 'pass' THEN 'passing'
               WHEN NOT $is_compared AND $has_baseline AND before.outcome IS DISTINCT FROM 'fail' THEN 'uncompared'
               ELSE 'failure'
           END AS kind
    FROM {candidate} AS now JOIN {ids} USING (case_id)
    LEFT JOIN {baseline} AS before USING (case_id) LEFT JOIN stored_changes USING (case_id)
)
SELECT row_number() OVER (ORDER BY list_position($kinds, kind), NOT is_critical, case_id) AS place, * FROM paired
