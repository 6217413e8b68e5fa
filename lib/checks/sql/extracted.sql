-- Rows of `subject` as a check that takes `output.extract` sees them. Only some of these columns are there to replace.
SELECT COLUMNS(lambda name: name NOT IN ('answer', 'prose', 'stated', 'reply', 'value', 'lacking', 'why_lacking', 'not_an_object')),
       coalesce(piece, if(is_unmatched, NULL, subject.answer)) AS answer,
       coalesce(piece, if(is_unmatched, NULL, subject.answer)) AS prose,
       coalesce(piece, if(is_unmatched, NULL, '')) AS stated,
       coalesce(piece, if(is_unmatched, NULL, subject.reply)) AS reply,
       piece_value AS value,
       subject.lacking | is_unmatched::INT AS lacking,
       if(is_unmatched, 'the answer has no match for output.extract', subject.why_lacking) AS why_lacking,
       CASE WHEN subject.not_an_object IS NULL OR starts_with(piece_value, '{') THEN NULL
            WHEN is_unmatched THEN 'the answer has no match for output.extract'
            ELSE 'what output.extract finds is not a JSON object' END AS not_an_object
FROM subject
