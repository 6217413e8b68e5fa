-- The suite's phrases for each behaviour, read once.
CREATE TEMP TABLE phrases AS
SELECT all_readings(a) AS abstaining, all_readings(c) AS clarifying, all_readings(e) AS escalating
FROM (SELECT $abstain::VARCHAR[] AS a, $clarify::VARCHAR[] AS c, $escalate::VARCHAR[] AS e)
