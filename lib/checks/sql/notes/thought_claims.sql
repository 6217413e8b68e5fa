-- How many outputs have a forbidden claim in the inline thinking that was dropped.
-- Thinking is long, so only the surroundings of a wording's first plain occurrence are read as a check would.
WITH sought AS (
    SELECT row_key, lower(inline_thinking) AS thought, unnest(flatten(forbidden_claims)) AS wording
    FROM subject WHERE inline_thinking IS NOT NULL
),
found AS (
    SELECT row_key, wording, instr(thought, lower(wording)) AS place,
           thought[greatest(place - 20, 1):place + length(wording) + 20] AS surroundings
    FROM sought
)
SELECT count(DISTINCT row_key) FROM found WHERE CASE WHEN place > 0 THEN says(readings(surroundings), [readings(wording)]) END
