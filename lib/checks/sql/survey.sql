-- Whether any output may hold a thinking tag or a marker, also behind JSON's escapes.
SELECT bool_or(regexp_matches(output, '(?i)(?:think(?:ing)?|thought|reasoning)>|\\u00[3-7]')) AS has_tags,
       bool_or(regexp_matches(output, '(?i)\[\s*[^\s"{\]]|【|\\u(?:005b|3010)')) AS has_brackets
FROM outputs
