-- In place of phrases.sql, for a suite that has none.
SELECT *, false AS says_abstain, false AS says_clarify, false AS says_escalate FROM read_parts
