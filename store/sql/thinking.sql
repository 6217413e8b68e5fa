-- Telling a model's inline thinking from its answer. These use no other macro, so any connection can have them.
-- Those that name the tags are made in thinking.py.

-- A tag between quotes or backticks is spoken of, not used. Mistral's becomes like the others. The text keeps its length.
CREATE MACRO quoted_tags_masked(text) AS regexp_replace(
    regexp_replace(text, '\[(/?THINK)\]', '<\1>', 'g'), '(?i)([`"''])<(/?' || thinking_word() || '>[`"''])', '\1_\2', 'g'
);

-- Some chat templates open the block themselves, so that the first tag is a closing one. In what opens as JSON, in a
-- code block or in mid-sentence, that tag is part of the answer.
CREATE MACRO unopened_thinking(masked) AS
    list_transform([regexp_extract(masked, '(?is)^.*?</?' || thinking_word() || '>')], lambda head: CASE
        WHEN NOT regexp_matches(head, '</\w+>$') OR regexp_matches(head, '^\s*(?:```\w*\s*)?\[?\s*\{\s*["'']') THEN ''
        WHEN len(string_split(head, '```')) % 2 = 0 THEN ''
        WHEN regexp_matches(head, '[a-z,] </\w+>$') AND regexp_matches(masked[length(head) + 1:], '^ [a-z]') THEN ''
        ELSE head
    END)[1];

-- How many characters of thinking a text begins with. A block that is never closed runs to the end.
CREATE MACRO thinking_length(text) AS
    list_transform([quoted_tags_masked(text)], lambda masked: list_transform([length(unopened_thinking(masked))], lambda unopened:
        unopened + length(regexp_extract(
            masked[unopened + 1:],
            '(?is)^(?:[\s\x{200b}\x{feff}]*' || thinking_block() || ')*(?:[\s\x{200b}\x{feff}]*<' || thinking_word() || '>.*)?'
        ))
    )[1])[1];

-- `thinking` is NULL where the text begins with none, and `answer` where nothing follows it. Only leading thinking
-- counts, since that is all that chat interfaces fold away. JSON has none, though a string in it may.
CREATE MACRO split_thinking(text) AS
    list_transform(
        [CASE WHEN regexp_matches(text, thinking_tag()) AND NOT json_valid(text) THEN thinking_length(text) END],
        lambda cut: {
            thinking: CASE WHEN cut > 0 THEN
                trim(regexp_replace(text[:cut], thinking_tag(), '', 'g'), E' \t\r\n')
            END,
            answer: CASE WHEN cut > 0 THEN nullif(ltrim(text[cut + 1:], E' \t\r\n'), '') ELSE text END
        }
    )[1];

-- What is surely no thinking: without later blocks too, closed or not, and from the last stray closing tag on.
CREATE MACRO surely_said(text) AS
    CASE WHEN NOT regexp_matches(text, thinking_tag()) THEN text ELSE regexp_replace(
        regexp_replace(quoted_tags_masked(text), '(?is)' || thinking_block() || '|<' || thinking_word() || '>.*', ' ', 'g'),
        '(?is)^.*</' || thinking_word() || '>', ''
    ) END;

-- An output as people are shown it: all of its thinking, and the rest. JSON is rewritten only if its `answer` thinks.
CREATE MACRO thinking_apart(output, reasoning) AS
    list_transform([split_thinking(output)], lambda whole: list_transform(
        [split_thinking(CASE WHEN try(json_type(whole.answer, '$.answer')) = 'VARCHAR' THEN try(whole.answer ->> '$.answer') END)],
        lambda field: {
            thinking: nullif(concat_ws(chr(10), reasoning, whole.thinking, field.thinking), ''),
            rest: CASE WHEN field.thinking IS NULL THEN whole.answer
                       ELSE try(json_merge_patch(whole.answer, json_object('answer', coalesce(field.answer, ''))))::VARCHAR END
        }
    )[1])[1];
