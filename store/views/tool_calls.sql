-- One row per tool call, as the run's latest grading read it.
SELECT run_id, case_id, trial, turn, step, name, arguments, result, suite FROM steps WHERE role = 'tool'
