-- The system answers, abstains, clarifies or escalates, as the case says that it should.
SELECT row_key,
       if(behavior = expected_behavior, 'pass', 'fail') AS outcome,
       NULL AS score,
       coalesce(why_unclear, 'chose to ' || behavior || ' where it should ' || expected_behavior) AS reason,
       expected_behavior AS expected,
       coalesce(behavior, 'unclear') AS actual
FROM subject
