-- Each pair as two inputs for the judge. A recording tells them apart by the endings of their ids.
SELECT case_id || '/' || shown AS case_id, trial, question, if(shown = 'ab', pairs.answer, sources[1].text) AS answer,
       [{id: 'answer_b', text: if(shown = 'ab', sources[1].text, pairs.answer)}] || sources[2:] AS sources
FROM pairs, unnest(['ab', 'ba']) AS orders(shown)
