-- Reading a judge's reply and its quotations.

-- Text without its spacing, case and Unicode form. Numbers are bracketed, so that 14 is not a quotation from 114.
CREATE MACRO quotable(text) AS
    regexp_replace(regexp_replace(translate(folded(text), '“”„', '"""'), '\d+(?:[.,]\d+)*', '⟦\0⟧', 'g'), '[\s\p{Z}\x0b\x85]+', '', 'g');

CREATE MACRO has_words(text) AS coalesce(regexp_matches(text, '[\pL\pN]'), false);

-- The object that a text is, or that its only code fence holds. Words around a fence must not give a verdict too.
CREATE MACRO lone_object(text) AS
    CASE
        WHEN json_valid(text) THEN text
        WHEN json_valid(in_fence(text)) THEN in_fence(text)
        WHEN len(string_split(text, '```')) = 3 AND NOT regexp_matches(
            string_split(text, '```')[1] || string_split(text, '```')[3], '(?i)[<\[]/?' || thinking_word() || '|\{|unsupported|uncertain|not supported'
        ) THEN in_fence('```' || string_split(text, '```')[2] || '```')
    END;
