-- `output.extract`: the piece of the answer that the pattern's group holds, and what stands around it.
WITH searched AS (
    SELECT *, if($extract_last, regexp_extract_all(said, $extract_pattern)[-1], nullif(regexp_extract(said, $extract_pattern), '')) AS matched,
           if($extract_last, regexp_extract_all(said, $extract_pattern, $extract_group::INT)[-1], regexp_extract(said, $extract_pattern, $extract_group::INT)) AS grouped
    FROM (SELECT *, surely_said(prose) AS said FROM read_markers)
),
cut AS (
    SELECT * EXCLUDE (said, matched, grouped, in_match, around),
           CASE WHEN NOT is_blank(grouped) THEN stripped(grouped) END AS piece,
           -- So that "the answer is A or B" is seen to hedge though the pattern stops at A, and -1.5 is not taken for 1.
           -- A pattern that goes on to further words or digits, as in (\d+)/10, has already said what follows.
           if(regexp_matches(in_match[-1], '[\pL\pN]'), '', in_match[-1] || left(around[if($extract_last, -1, 2)], 100)) AS after_piece,
           regexp_extract(right(around[if($extract_last, -2, 1)] || left(matched, length(matched) - length(grouped || in_match[-1])), 40), '(?:\B[-−])?[$€£]?[\d.,/]*$') AS before_piece,
           -- The pattern is for answers, and a refusal need not have it.
           piece IS NULL AND answer IS NOT NULL AND coalesce(behavior, 'answer') = 'answer' AS is_unmatched
    FROM (SELECT *, string_split(matched, grouped) AS in_match, string_split(said, matched) AS around FROM searched)
)
SELECT *, if(not_an_object IS NULL, value, unambiguous(strict_json(piece))) AS piece_value FROM cut
