-- One row per message and tool call of an output that has turns or reports calls, as the run's latest grading read it.
SELECT * EXCLUDE (dataset_version, grader_version)
FROM stored_steps SEMI JOIN run_scores USING (suite, run_id, dataset_version, grader_version)
