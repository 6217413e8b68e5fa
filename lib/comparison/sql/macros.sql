-- A set of checks is one number with a bit for each, which a million cases can be grouped on in little memory.
-- `checks` has a row for each: check_name, is_silent, and bit, which is 0 for a silent one.

CREATE MACRO trial_results(grades) AS TABLE
SELECT case_id, trial, outcome_of(check_name, graded.outcome, is_silent) AS result,
       bit_or(if(graded.outcome = 'fail', bit, 0)) AS failed_checks,
       bit_or(if(graded.outcome IN ('uncertain', 'error'), bit, 0)) AS undecided_checks,
       bit_or(if(graded.outcome = 'skipped', bit, 0)) AS skipped_checks,
       bit_or(if(graded.outcome = 'not_applicable', bit, 0)) AS idle_checks,
       bit_or(if(graded.outcome = 'pass', bit, 0)) AS passed_checks,
       -- The first bit is the call's.
       (failed_checks | undecided_checks | passed_checks) > 1 AS is_checked,
       failed_checks & 1 = 1 AS call_failed
FROM query_table(grades) AS graded JOIN checks USING (check_name)
GROUP BY case_id, trial;

CREATE MACRO case_results(grades) AS TABLE
SELECT case_id, outcome_of('', result, false) AS outcome,
       count(*)::INTEGER AS trials,
       count_if(result = 'pass')::INTEGER AS passes,
       count_if(result = 'undecided')::INTEGER AS undecided_trials,
       count_if(call_failed)::INTEGER AS failed_calls,
       bit_or(failed_checks) AS failed_checks,
       bit_or(undecided_checks) AS undecided_checks,
       bit_or(skipped_checks) AS skipped_checks,
       bit_or(passed_checks) AS passed_checks,
       bit_and(idle_checks) AS idle_checks,
       bool_or(is_checked) AS is_checked
FROM trial_results(grades)
GROUP BY case_id;

CREATE MACRO check_names(bits, names) AS
    list_filter(names, lambda name, position: (bits >> (position - 1)::HUGEINT) & 1 = 1);
