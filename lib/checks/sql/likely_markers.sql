-- In place of inline_markers.sql. Brackets may be anything here, so they keep a fact from counting, and never excuse a claim.
SELECT *, []::VARCHAR[] AS dangling, answer AS prose, answer AS claimed,
       CASE WHEN regexp_matches(answer, '[\[【［]') AND NOT json_valid(answer)
           THEN stating_no_marker(said_aloud, likely_markers_in(answer, source_ids || labelled_ids), flatten(required_facts))
           ELSE said_aloud
       END AS stated
FROM read_subject
