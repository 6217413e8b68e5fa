-- The output is JSON that a JSON Schema accepts.
WITH validated AS MATERIALIZED (
    SELECT row_key, output, CASE WHEN value IS NULL THEN not_an_object ELSE schema_problem($check_name, value::VARCHAR) END AS problem
    FROM subject
)
SELECT row_key,
       if(problem = '', 'pass', 'fail') AS outcome,
       NULL AS score,
       brief(problem) AS reason,
       'JSON that fits the schema' AS expected,
       output AS actual
FROM validated
