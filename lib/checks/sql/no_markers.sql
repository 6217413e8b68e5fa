-- In place of inline_markers.sql, where no marker can matter.
SELECT *, []::VARCHAR[] AS dangling, answer AS prose, answer AS claimed, said_aloud AS stated FROM read_subject
