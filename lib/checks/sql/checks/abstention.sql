-- The system abstains where the case says that it should, and only there.
SELECT row_key,
       CASE
           WHEN expected_behavior NOT IN ('answer', 'abstain') THEN 'not_applicable'
           WHEN abstained = (expected_behavior = 'abstain') THEN 'pass'
           ELSE 'fail'
       END AS outcome,
       NULL AS score,
       CASE
           WHEN outcome = 'not_applicable' THEN 'the case expects the system to ' || expected_behavior
           WHEN abstained IS NULL THEN why_unclear
           WHEN abstained THEN 'abstained where it should answer'
           ELSE 'answered where it should abstain'
       END AS reason,
       expected_behavior AS expected,
       CASE abstained WHEN true THEN 'abstain' WHEN false THEN 'answer' ELSE 'unclear' END AS actual
FROM subject
