-- Finding the options that an answer names. `bare` has those of the words a, i and no that are options themselves.

-- Such a word is an article or a pronoun where another follows that an option would not be followed by.
-- Then it gets an ending, and is no longer the option.
CREATE MACRO words_told_apart(text, bare) AS CASE WHEN len(bare) = 0 OR NOT regexp_matches(text, '(?i)\b(?:a|i|no) +\pL\pL') THEN text ELSE
    regexp_replace(regexp_replace(regexp_replace(regexp_replace(text,
        '(?i)\b((?:a|no) +)(was|would|could|might|may|seems|looks|if|then|it|that|this|the|there|they|we|you|he|she|not)\b', '\1;\2', 'g'),
        '(?i)\b((?:a|i|no) +)(or|and|is|isn[''’]t|because|since|as|but)\b', '\1;\2', 'g'),
        '((?:^|[.!?:)\n])[\s*"]*A)( +\pL\pL)', '\1x0\2', 'g'),
        '\b(a|[Ii]|(?i:no))( +\pL\pL)', '\1x0\2', 'g')
END;

-- Punctuation is about to go, and "Not. B" must not become "not B".
CREATE MACRO denials_marked(text) AS regexp_replace(regexp_replace(text, '(?i)\bif not\b', 'or', 'g'),
    '(?i:\b(?:not|non|never|neither|nor|cannot)|n[''’]t)[ -]+(?:(?:be|really|very|an?|option) +)*|[不非]', ' notx ', 'g');

-- Each token between spaces of its own, so that a pattern can take one and leave the next whole. An X-ray is not option X.
CREATE MACRO option_tokens(text, bare, are_letters) AS list_transform(
    list_transform([denials_marked(words_told_apart(replace(text, '_', ' '), bare))], lambda marked: tokens_of(marked)),
    lambda tokens: replace(if(are_letters, tokens, parted(tokens)), ' ', '  ')
)[1];

-- `pattern` has every wording, the longest first. One that is denied is matched with its denial, which names no option.
CREATE MACRO options_in(tokens, pattern, wordings, names) AS list_sort(list_distinct([
    names[list_position(wordings, trim(found))]
    FOR found IN regexp_extract_all(tokens, ' (?:notx  )?' || pattern || '(?:  is  (?:notx|wrong|incorrect))? ')
]));

CREATE MACRO leaves_open(tokens, pattern) AS
    regexp_matches(tokens, ' (?:or|或)  (?:(?:maybe|perhaps|possibly|option)  )*' || pattern || ' | ' || pattern || '  (?:or|或) ');
