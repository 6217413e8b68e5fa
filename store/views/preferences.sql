-- One row per comparison, preference check and output of the candidate: how it fared against the baseline's.
SELECT * FROM stored_preferences SEMI JOIN stored_comparisons USING (comparison_id)
