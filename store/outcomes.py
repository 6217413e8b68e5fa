"""What grades add up to. Steps, views and the reports' queries all use this one definition."""

from ..schemas.checks import CALL_CHECK

# An aggregate, over grades or over a case's trials. `is_silent` marks a judge that decides nothing:
# its grades are left out, and where the suite has no other check, nothing can be said to have passed.
OUTCOME_MACRO = f"""CREATE OR REPLACE MACRO outcome_of(check_name, outcome, is_silent) AS CASE
    WHEN bool_or(outcome = 'fail' AND NOT is_silent) THEN 'fail'
    WHEN bool_or(outcome IN ('uncertain', 'error', 'undecided') AND NOT is_silent) THEN 'undecided'
    WHEN bool_or(is_silent) AND bool_and(is_silent OR check_name = '{CALL_CHECK}') THEN 'undecided'
    ELSE 'pass'
END"""
