-- In place of extract.sql.
SELECT *, NULL::VARCHAR AS piece, NULL::VARCHAR AS before_piece, NULL::VARCHAR AS after_piece, NULL::JSON AS piece_value FROM read_markers
