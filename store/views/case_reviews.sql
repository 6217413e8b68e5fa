-- One row per run, case and reviewer, with that reviewer's newest finding. It changes no verdict.
SELECT * FROM stored_case_reviews
QUALIFY row_number() OVER (PARTITION BY suite, run_id, case_id, lower(reviewer) ORDER BY reviewed_at DESC) = 1
    AND finding <> 'withdrawn'
