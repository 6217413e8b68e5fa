-- What exact_match and token_f1 share: the answer and its references as tokens. To abstain is to give the empty answer.
WITH given AS (
    SELECT row_key, if(abstained, '', prose) AS answer,
           coalesce(answers, if(expected_behavior = 'abstain', [], NULL)) AS answers
    FROM subject
),
normalized AS (
    SELECT *, nonempty(list_transform(answers, lambda text: squad_tokens(text))) AS by_squad,
           CASE WHEN by_squad = [] THEN nonempty(list_transform(answers, lambda text: literal_tokens(text))) ELSE [] END AS literally
    FROM given
),
tokenized AS (
    SELECT *, if(literally = [], squad_tokens(answer), literal_tokens(answer)) AS words,
           coalesce(nullif(by_squad || literally, []), [[]]) AS reference_words,
           if(answers = [], 'no answer', array_to_string(list_transform(answers, lambda text: to_json(text)), ' or ')) AS wanted
    FROM normalized
)
{check}