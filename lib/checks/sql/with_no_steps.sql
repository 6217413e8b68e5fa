-- In place of transcripts/replies.sql, where no output has a turn or a call.
SELECT case_id, trial, input_hash, status, error, output, latency_ms, input_tokens, output_tokens, cost, reasoning,
       NULL::BIGINT AS turn, false AS is_text_only,
       NULL::STRUCT(turn BIGINT, step BIGINT, role VARCHAR, text VARCHAR, name VARCHAR, arguments VARCHAR, result VARCHAR)[] AS transcript,
       CASE WHEN NOT $keeps_calls THEN 'the output does not tell which tools were called' END AS why_unread, NOT $keeps_calls AS is_silent,
       NULL::VARCHAR AS why_unfit, false AS is_a_transcript, NULL::VARCHAR AS last_text, NULL::VARCHAR AS other_texts,
       false AS speaks_every_text, false AS ends_on_a_call, NULL::VARCHAR[] AS unanswered_calls
FROM outputs
