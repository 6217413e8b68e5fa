-- One row per comparison and run that counted as its baseline's trials, the baseline included.
SELECT * FROM stored_history SEMI JOIN stored_comparisons USING (comparison_id)
