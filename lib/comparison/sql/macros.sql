-- A set of checks is one number with a bit for each, which a million cases can be grouped on in little memory.
-- `checks` has a row for each: check_name, bit, critical.

CREATE MACRO trial_results(grades) AS TABLE
SELECT case_id, trial,
       bit_or(if(graded.outcome = 'fail', bit, 0)) AS failed_checks,
       bit_or(if(graded.outcome IN ('uncertain', 'error'), bit, 0)) AS undecided_checks,
       bit_or(if(graded.outcome = 'skipped', bit, 0)) AS skipped_checks,
       bool_or(graded.outcome IN ('pass', 'fail', 'uncertain', 'error') AND check_name <> 'call') AS is_checked,
       bool_or(graded.outcome = 'fail' AND check_name = 'call') AS call_failed,
       CASE WHEN failed_checks > 0 THEN 'fail' WHEN undecided_checks > 0 THEN 'undecided' ELSE 'pass' END AS result
FROM query_table(grades) AS graded JOIN checks USING (check_name)
GROUP BY case_id, trial;

-- A case fails if any trial fails; else it is undecided if any trial is; else it passes.
CREATE MACRO case_results(grades) AS TABLE
SELECT case_id,
       CASE WHEN bool_or(result = 'fail') THEN 'fail' WHEN bool_or(result = 'undecided') THEN 'undecided' ELSE 'pass' END AS outcome,
       count(*)::INTEGER AS trials,
       count_if(result = 'pass')::INTEGER AS passes,
       count_if(result = 'undecided')::INTEGER AS undecided_trials,
       count_if(call_failed)::INTEGER AS failed_calls,
       bit_or(failed_checks) AS failed_checks,
       bit_or(undecided_checks) AS undecided_checks,
       bit_or(skipped_checks) AS skipped_checks,
       bool_or(is_checked) AS is_checked
FROM trial_results(grades)
GROUP BY case_id;

CREATE MACRO check_names(bits, names) AS
    list_filter(names, lambda name, position: (bits >> (position - 1)::HUGEINT) & 1 = 1);
