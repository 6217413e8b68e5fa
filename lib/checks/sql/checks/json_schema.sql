-- The output is JSON that a JSON Schema accepts.
SELECT row_key,
       CASE WHEN fault IS NOT NULL THEN 'error' WHEN subject.value IS NOT NULL AND problem = '' THEN 'pass' ELSE 'fail' END AS outcome,
       NULL AS score,
       brief(coalesce('the validator ' || fault || '; simplify the schema''s patterns', if(subject.value IS NULL, not_an_object, problem))) AS reason,
       'JSON that fits the schema' AS expected,
       output AS actual
FROM subject JOIN problems USING (row_key)
