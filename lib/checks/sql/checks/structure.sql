-- The output is a JSON object with exactly the declared fields, each of its declared type.
WITH located AS (
    SELECT row_key, output, not_an_object, json_extract(value, $pointers) AS found,
           if($allow_extra, [], outside(json_keys(value), $names)) AS extra
    FROM subject
),
examined AS (
    SELECT *, list_filter(
        list_transform($fields, lambda field, position: CASE
            WHEN found[position] IS NULL THEN field.name || ' is missing'
            WHEN field.kind = 'any' OR (field.nullable AND json_kind(found[position]) = 'null') THEN NULL
            WHEN json_kind(found[position]) NOT IN (field.kind, if(field.kind = 'float', 'int', field.kind)) THEN
                format('{} should be {} but is {} ({})', field.name, field.declared, json_kind(found[position]), brief(found[position]::VARCHAR))
            WHEN field.item_kind <> 'any' AND len(list_filter(
                json_extract(found[position], '$[*]'),
                lambda item: json_kind(item) NOT IN (field.item_kind, if(field.item_kind = 'float', 'int', field.item_kind))
            )) > 0 THEN format('{} should be {} but is {}', field.name, field.declared, brief(found[position]::VARCHAR))
        END) || list_transform(extra, lambda name: brief(name) || ' is not a declared field (see allow_extra)'),
        lambda problem: problem IS NOT NULL
    ) AS problems
    FROM located
)
SELECT row_key,
       coalesce(not_an_object, nullif(array_to_string(problems[:10], '; '), '')) AS reason,
       if(reason IS NULL, 'pass', 'fail') AS outcome,
       NULL AS score,
       '{' || array_to_string(list_transform($fields, lambda field: field.name || ': ' || field.declared), ', ') || '}' AS expected,
       output AS actual,
       'wrong_shape' AS cause,
       if(not_an_object IS NULL, len(problems), NULL) AS faults
FROM examined
