-- The answer's number is a right one. A reference may be a worked solution, which ends on its number.
WITH offered AS (
    SELECT *, arithmetic(if(abstained, '', said)) AS text,
           -- The end of a long answer is enough, unless its first number there, which may be cut, is the only one.
           CASE WHEN $take = 'last' AND length(text) > 160 THEN offers_in(text[-120:]) END AS at_the_end,
           CASE WHEN len(at_the_end) > 1 THEN at_the_end WHEN wanted IS NOT NULL THEN offers_in(text) END AS offers,
           [values_in(CASE WHEN regexp_full_match(each, '-?\d+(?:\.\d+)?') THEN each ELSE offers_in(arithmetic(each))[-1] END)
            FOR each IN wanted] AS in_references
    FROM given
),
taken AS (
    SELECT *, [each[1] FOR each IN in_references] AS right_values,
           [wanted[position] FOR each, position IN in_references IF len(each) IS DISTINCT FROM 1 OR NOT is_number(each[1])][1] AS unusable,
           CASE
               -- A bare list has no sentence to end on its answer.
               WHEN $take = 'only' OR regexp_full_match(text, '[\d\s.,;"$\[\]()-]*') THEN offers
               WHEN $take = 'first' THEN offers[:1]
               ELSE offers[-1:]
           END AS chosen,
           CASE WHEN $path::VARCHAR IS NULL AND before_piece || after_piece <> '' AND len(offers) = 1
               THEN offers_in(arithmetic(before_piece || said || after_piece))[1] END AS continued
    FROM offered
),
read AS (
    SELECT *, flatten([values_in(offer) FOR offer IN chosen]) AS numbers,
           len(list_distinct([try_cast(each AS DOUBLE) FOR each IN numbers])) > 1 AS gives_several,
           CASE WHEN list_distinct(values_in(continued)) IS DISTINCT FROM list_distinct(numbers) THEN continued END AS uncut,
           list_bool_and([is_number(each) FOR each IN numbers]) AS is_plain,
           array_to_string(chosen, ', ') AS shown
    FROM taken
)
SELECT row_key,
       CASE
           WHEN why_unlabelled IS NOT NULL OR unusable IS NOT NULL THEN 'error'
           WHEN wanted IS NULL THEN 'not_applicable'
           WHEN why_missing IS NOT NULL THEN 'fail'
           WHEN wanted = [] THEN if(numbers = [], 'pass', 'fail')
           WHEN gives_several OR uncut IS NOT NULL OR is_plain IS NOT true THEN 'fail'
           WHEN list_bool_or([is_near(numbers[1], each, $tolerance::DOUBLE, $relative_tolerance::DOUBLE) FOR each IN right_values]) THEN 'pass'
           ELSE 'fail'
       END AS outcome,
       NULL AS score,
       CASE
           WHEN outcome = 'pass' THEN NULL
           WHEN outcome = 'error' THEN coalesce(why_unlabelled, 'the label "' || brief(unusable) || '" does not end on one number; correct it, or set `expected` or `when`')
           WHEN outcome = 'not_applicable' THEN 'the case has no expected number'
           WHEN why_missing IS NOT NULL THEN why_missing
           WHEN abstained THEN 'abstained'
           WHEN wanted = [] THEN 'gives ' || brief(shown) || ', and the question has no answer'
           WHEN numbers = [] THEN 'gives no number'
           WHEN gives_several THEN 'gives more than one number: ' || brief(shown)
           WHEN uncut IS NOT NULL THEN 'gives ' || brief(uncut) || ', of which output.extract takes only ' || brief(shown)
           WHEN NOT is_plain THEN 'gives ' || brief(shown) || ', which is not one plain number'
           ELSE 'gives ' || brief(shown) || ', not ' || listed(right_values)
       END AS reason,
       if(wanted = [], 'no number', array_to_string(right_values, ' or ')) AS expected,
       coalesce(uncut, nullif(shown, ''), said, 'nothing') AS actual,
       CASE WHEN outcome = 'error' THEN 'bad_label' WHEN why_missing IS NOT NULL THEN 'missing_part' END AS cause
FROM read
