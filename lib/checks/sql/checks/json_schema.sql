-- The output is JSON that a JSON Schema accepts.
SELECT row_key,
       if(value IS NOT NULL AND problem = '', 'pass', 'fail') AS outcome,
       NULL AS score,
       brief(if(value IS NULL, not_an_object, problem)) AS reason,
       'JSON that fits the schema' AS expected,
       output AS actual
FROM subject JOIN problems USING (row_key)
