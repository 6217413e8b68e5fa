-- Each labelled example as the gate would meet it, with `label` and `verdict` as supported or unsupported.
-- A pair is met twice. With its worse answer as the candidate's, only a loss is right; with its better one, a tie does no harm.
SELECT synthetic, length(answer) AS characters, label, verdict FROM measured WHERE label IN ('supported', 'unsupported')
UNION ALL
SELECT synthetic, length(if(side = label, answer, sources[1].text)), if(side = label, 'supported', 'unsupported'),
       CASE WHEN verdict IN (side, 'tie') THEN 'supported' WHEN verdict IN ('a', 'b') THEN 'unsupported' ELSE verdict END
FROM measured, unnest(['a', 'b']) AS sides(side) WHERE label IN ('a', 'b')
