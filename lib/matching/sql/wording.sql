-- Finding a fact or a phrase in a text as a reader would. Both become tokens between spaces, and one must hold the other.

-- Unicode's own folding would make 102 of 10², 11/2 of 1½, and a decimal comma of the Chinese one in 7，14.
CREATE MACRO numbers_kept_apart(text) AS
    CASE WHEN NOT regexp_matches(text, '[\p{No}，]') THEN text ELSE
        replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(text,
            '(\d)([¼-¾⅐-⅞])', '\1/\2', 'g'), '[²³¹⁰⁴-⁹①-⑳]+', ' \0', 'g'),
            '，(\p{Nd}{4})', ';\1', 'g'), '，(\p{Nd}{3})', ',\1', 'g'), '，', ';')
    END;

-- translate is slow, and few texts need it.
CREATE MACRO common_signs(text) AS list_transform([replace(text, '’', '''')], lambda given:
    CASE WHEN NOT regexp_matches(given, '[ς‘ʼ‐−⁄٫٬♯]') THEN given ELSE translate(given, 'ς‘ʼ‐−⁄٫٬♯', 'σ''''--/.,#') END
)[1];

-- One spelling for each character, without the invisible ones.
CREATE MACRO folded(text) AS
    CASE WHEN strlen(text) = length(text) THEN lower(text) ELSE common_signs(regexp_replace(
        replace(replace(nfc_normalize(lower(decomposed(numbers_kept_apart(text)))), 'ß', 'ss'), 'i' || chr(775), 'i'),
        '[\p{Cf}\x{fe00}-\x{fe0f}]', '', 'g'
    )) END;

-- The scripts that put no space between words. Korean has spaces, but its particles cling to the word.
CREATE MACRO unspaced_scripts() AS '\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}';
CREATE MACRO spaced_letter() AS '[^\PL' || unspaced_scripts() || ']';

CREATE MACRO digits_pattern() AS '(?:\d{1,3}(?:[, '']\d{3})+\b|\d+)(?:[.,:/]\d+)*';

-- A number's separators as LaTeX, HTML and code write them: 64{,}000, 64\,000, 64&nbsp;000, 64_000.
CREATE MACRO digits_joined(text) AS
    regexp_replace(regexp_replace(text, '\{([,.])\}|(,)\\!', '\1\2', 'g'), '(\d)(?:\\[,;:! ]|\\thinspace ?|[~_]|&(?:nb|thin)sp;)(\d\d)', '\1 \2', 'g');

CREATE MACRO token_pattern() AS concat_ws('|',
    '−?' || digits_pattern() || '(?:(?:st|nd|rd|th|k)\b)?',
    spaced_letter() || '(?:[-''.]?' || spaced_letter() || '|\pM|\d(?:\.\d)*)*(?:\+\+|[♯⁺⁻])?',
    '[〇零一二两三四五六七八九十百千万亿]+',
    '[\pL\pN]\pM*',
    -- Symbols carry meaning, as in $14 or 14%, except those of Markdown.
    '[\p{Sc}\p{So}%‰+<>=≤≥±×․]'
);

-- A sign that is part of a name, as in C#, A+, O- and .NET, becomes one that folding has left nowhere else.
CREATE MACRO names_signed(text) AS
    regexp_replace(regexp_replace(regexp_replace(regexp_replace(text,
        '([a-z])#($|[^\pL\pN#])', '\1♯\2', 'g'),
        '([a-z])\+($|[^\pL\pN+])', '\1⁺\2', 'g'),
        '((?:^|[^\pL\pN''-])(?:[a-z]|ab))-($|[\s.,;)*"])', '\1⁻\2', 'g'),
        '(^|[\s("*`])\.([a-z])', '\1․\2', 'g');

-- A sign becomes −, to tell it from a hyphen; .5 becomes 0.5; "can't" no longer holds "can"; JSON's \n is a space.
CREATE MACRO prepared(text) AS list_transform([text], lambda given:
    CASE WHEN NOT regexp_matches(given, '[-#+\\{~&_]|n''t|\.[a-z0-9]') THEN given ELSE
        regexp_replace(regexp_replace(replace(names_signed(regexp_replace(digits_joined(given), '\\[nrt]', ' ', 'g')), 'n''t', 'nt'),
            '(^|[\s($€£-])\.(\d)', '\10.\2', 'g'),
            '(^|[\s(\[{=*"$€£是为])-([$€£]?)(\d)', '\1\2−\3', 'g')
    END
)[1];

-- 1,000 is 1000, 2,5 is 2.5, and 14.00 is 14. Where a number shows which country's way it is written in, that decides.
CREATE MACRO plain_number(token) AS regexp_replace(replace(CASE
    WHEN regexp_full_match(token, '−?(?:(?:[1-9]\d{0,2}(?:[. '']\d{3})+|0|\d{4,}),\d+|[1-9]\d{0,2}(?:\.\d{3}){2,})') THEN regexp_replace(token, '[. '']', '', 'g')
    WHEN regexp_full_match(token, '−?\d\d?(?:,\d\d)+,\d{3}(?:\.\d+)?') THEN replace(token, ',', '')
    ELSE regexp_replace(token, '[, ''](\d{3})\b', '\1', 'g')
END, ',', '.'), '\.00?$', '');

CREATE MACRO tokens_of(text) AS
    ' ' || array_to_string(list_transform(
        regexp_extract_all(prepared(folded(text)), token_pattern()),
        lambda token: if(regexp_matches(token, '^−?\d+[^\d]'), plain_number(token), token)
    ), ' ') || ' ';

CREATE MACRO parted(tokens) AS regexp_replace(tokens, '[-'']|\.(\D)', ' \1', 'g');

-- A text read in two ways, so that "e-mail" is both "e mail" and "email", and "B 12" is also "B12".
CREATE MACRO readings(text) AS
    list_transform([tokens_of(text)], lambda tokens: {
        'whole': tokens,
        'apart': parted(tokens),
        'joined': regexp_replace(regexp_replace(tokens, '[-'']|\.(\D)', '\1', 'g'), '([a-z]) (\d)', '\1\2', 'g')
    })[1];

CREATE MACRO is_wordless(wording) AS trim(wording.apart) = '';

-- Whether a text has any of some wordings, all given as readings.
CREATE MACRO says(said, wordings) AS
    len(list_filter(wordings, lambda wording:
        NOT is_wordless(wording) AND (contains(said.apart, wording.apart) OR contains(said.joined, wording.joined)
            -- .NET is in ASP.NET too.
            OR CASE WHEN starts_with(wording.whole, ' ․ ') THEN contains(said.whole, '.' || wording.whole[4:]) ELSE false END)
    )) > 0;

CREATE MACRO all_readings(texts) AS list_transform(texts, lambda text: readings(text));

-- The facts that are nothing but punctuation, which no answer can be said to state or to avoid.
CREATE MACRO wordless_facts(facts, sought) AS
    list_filter(facts, lambda fact, position: list_bool_and(list_transform(sought[position], lambda wording: is_wordless(wording))));

CREATE MACRO quoted_facts(facts) AS listed(list_transform(facts, lambda wordings: '"' || array_to_string(wordings, '" or "') || '"'));
