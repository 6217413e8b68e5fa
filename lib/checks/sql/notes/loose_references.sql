-- The cases whose references are all of a kind that SQuAD's rules cannot tell from a wrong answer.
SELECT count(*) FILTER (is_a_letter), count(*) FILTER (is_a_number)
FROM (
    SELECT DISTINCT case_id,
           list_bool_and([regexp_full_match(each, '\(?[A-Za-z]\)?') FOR each IN answers]) AS is_a_letter,
           list_bool_and([regexp_full_match(each, '[-−][\d.,]+|\d*[./]\d+') FOR each IN answers]) AS is_a_number
    FROM subject
)
