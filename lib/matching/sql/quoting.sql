-- Reading a judge's reply and its quotations.

-- Text without its spacing, case and Unicode form. Numbers are bracketed, so that 14 is not a quotation from 114.
CREATE MACRO quotable(text) AS
    regexp_replace(regexp_replace(translate(folded(text), '“”„', '"""'), '\d+(?:[.,]\d+)*', '⟦\0⟧', 'g'), '[\s\p{Z}\x0b\x85]+', '', 'g');

CREATE MACRO has_words(text) AS coalesce(regexp_matches(text, '[\pL\pN]'), false);

-- Text as it is read aloud: without the marks of Markdown and HTML, and with one kind of dash and of quotation mark.
CREATE MACRO without_markup(text) AS
    replace(replace(replace(replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(text,
        '!?\[([^\[\]]*)\]\([^()\s]*\)', '\1', 'g'),
        '(?i)</?(?:a|b|i|u|p|br|em|strong|span|div|code|mark|li|ul|ol|td|th|tr|h[1-6])(?:\s+[\w-]+="[^"<>]*")*\s*/?>', ' ', 'g'),
        '(?m)^[ \t]*(?:(?:[-+•>]|#+)[ \t]+)+', ' ', 'g'),
        '&(?:quot|apos|#39|[lr][sd]quo);', '"', 'g'), '&[mn]dash;', '-', 'g'),
        '&nbsp;', ' '), '&lt;', '<'), '&gt;', '>'), '&amp;', '&');
CREATE MACRO plainly_quotable(text) AS
    regexp_replace(regexp_replace(regexp_replace(quotable(without_markup(text)), '[*_`|\\]', '', 'g'), '\p{Pd}+', '-', 'g'), '[''«»‹›‚「」]', '"', 'g');

-- An excerpt is real if it is in the text as written, or if it is there once both are plain.
CREATE MACRO quotable_forms(text) AS [quotable(text), plainly_quotable(text)];
CREATE MACRO is_quoted(forms, excerpt) AS list_transform([quotable_forms(excerpt)], lambda sought:
    contains(forms[1], sought[1]) OR (has_words(sought[2]) AND contains(forms[2], sought[2]))
)[1];

-- The object that a text is, or that its only code fence holds. Words around a fence must not give a verdict too.
CREATE MACRO lone_object(text) AS
    CASE
        WHEN json_valid(text) THEN text
        WHEN json_valid(in_fence(text)) THEN in_fence(text)
        WHEN len(string_split(text, '```')) = 3 AND NOT regexp_matches(
            string_split(text, '```')[1] || string_split(text, '```')[3], '(?i)[<\[]/?' || thinking_word() || '|\{|unsupported|uncertain|not supported'
        ) THEN in_fence('```' || string_split(text, '```')[2] || '```')
    END;
