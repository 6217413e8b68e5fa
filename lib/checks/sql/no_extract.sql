-- In place of extract.sql.
SELECT *, NULL::VARCHAR AS after_piece FROM read_markers
