-- What each case asks, without case, spacing and punctuation. A dataset of one split has nothing to compare.
CREATE TEMP TABLE asked AS
SELECT case_id, split, case_group,
       trim(tokens_of(concat_ws(' ',
           array_to_string(json_extract_string(messages, '$[*].content'), ' '), question, array_to_string(turns, ' '),
           CASE WHEN question IS NULL AND messages IS NULL AND turns IS NULL
               THEN array_to_string(json_extract_string(vars, '$.*'), ' ') END
       ))) AS words,
       -- System prompts and templates are often shared, so lookalikes are judged on the last turn alone.
       if(messages IS NULL, words, trim(tokens_of(coalesce(question, array_to_string(turns, ' '), messages ->> '$[#-1].content')))) AS last_words,
       md5(to_json({words: words, sources: list_sort([passage.text FOR passage IN context]), vars: vars, scope: scope,
           tool_results: tool_results})) AS request
FROM cases
WHERE (SELECT count(DISTINCT split) FROM cases) > 1;

-- For each case, one case of another split that asks the same or shares its group.
CREATE TEMP TABLE twins AS
WITH keyed AS (
    SELECT case_id, split, 'asks the same as' AS relation, request AS key FROM asked
    UNION ALL
    SELECT case_id, split, 'shares its group with', case_group FROM asked WHERE case_group IS NOT NULL
),
firsts AS (SELECT relation, key, split, min(case_id) AS case_id FROM keyed GROUP BY ALL)
SELECT keyed.case_id, keyed.split, relation, firsts.case_id AS twin_id, firsts.split AS twin_split
FROM keyed JOIN firsts USING (relation, key)
WHERE keyed.split <> firsts.split
QUALIFY row_number() OVER (PARTITION BY keyed.case_id ORDER BY relation, len(if_held_out(twin_id, twin_split)), twin_id) = 1
