-- Finding the options that an answer names. `bare` has those of the words a, i and no that are options themselves.
-- Tokens lose punctuation, so what it told is first put into words that no text has: notx, joinx, and the ending x0.

-- Such a word is an article or a pronoun where another follows that an option would not be followed by.
CREATE MACRO words_told_apart(text, bare) AS CASE WHEN len(bare) = 0 OR NOT regexp_matches(text, '(?i)\b(?:a|i|no)[. ]+[\pL\d]|n/a') THEN text ELSE
    regexp_replace(regexp_replace(regexp_replace(regexp_replace(text,
        '(?i)\b((?:a|no) +)(was|would|could|might|may|seems|looks|if|then|it|that|this|the|there|they|we|you|he|she|not)\b', '\1;\2', 'g'),
        '(?i)\b((?:a|i|no) +)(or|and|is|isn[''’]t|because|since|as|but)\b', '\1;\2', 'g'),
        '((?:^|[.!?:)\n])[\s"]*A)( +[\pL\d]{2})', '\1x0\2', 'g'),
        '\b(a|[Ii]|(?i:no))( +[\pL\d]{2})|\b((?i:no))(\. ?\d)|\b((?i:n/a))\b', '\1\3\5x0\2\4', 'g')
END;

-- "Not. B" is not "not B", and "Spam: no" denies.
CREATE MACRO denials_marked(text) AS regexp_replace(regexp_replace(regexp_replace(text,
    '(?i)\bif not\b', 'or', 'g'),
    '(?i)"?[:=] *"?(no|false)\b', ' is wrong \1', 'g'),
    '(?i:\b(?:not|non|never|neither|nor|cannot)|n[''’]t)[ _-]+(?:(?:be|really|very|an?|option) +)*|[不非]', ' notx ', 'g');

-- Each token between spaces of its own, so that a pattern can take one and leave the next whole.
-- An X-ray is not the option X, nor refund_denied the option refund.
CREATE MACRO option_tokens(text, bare) AS list_transform(
    list_transform([unemphasised(text)], lambda plain:
        regexp_replace(denials_marked(words_told_apart(plain, bare)), '\b-\b|\B_+\B|°', ' joinx ', 'g')),
    lambda marked: replace(tokens_of(marked), ' ', '  ')
)[1];

CREATE MACRO option_key(tokens) AS replace(trim(tokens), '  joinx  ', '  ');

-- `pattern` has every wording, the longest first. One that is denied, or part of a word, is matched with that, and names no option.
CREATE MACRO options_in(tokens, pattern, wordings, names) AS list_sort(list_distinct([
    names[list_position(wordings, option_key(found))]
    FOR found IN regexp_extract_all(tokens, ' (?:notx  |joinx  )?' || pattern || '(?:  joinx|  is  (?:the  )?(?:notx|wrong|incorrect))? ')
]));

CREATE MACRO leaves_open(tokens, pattern) AS
    regexp_matches(tokens, ' (?:or|或)  (?:(?:maybe|perhaps|possibly|option)  )*' || pattern || ' | ' || pattern || '  (?:or|或) ');

-- The rest of each clause after a word of denial or doubt, as in "it does not look like spam". NULL where there is none.
CREATE MACRO doubted_in(text) AS nullif(array_to_string([
    regexp_replace(clause, '(?i)\b(?:but|so|because|since|therefore)\b.*', '')
    FOR clause IN regexp_extract_all(text,
        '(?i)(?:\b(?:not|never|cannot|no|without|whether|unsure|unclear|except|anything but|rather than|instead of|other than)|n[''’]t)[*_]* +([^.,;:!?()\n—–]+)', 1)
], '; '), '');
