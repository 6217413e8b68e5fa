-- Reading the number that an answer gives.

-- 5², 1½ and m² as 5^2, 1 1/2 and m^2.
CREATE MACRO arithmetic(text) AS list_transform([CASE WHEN strlen(text) = length(text) THEN lower(text) ELSE
    list_transform(
        [translate(regexp_replace(regexp_replace(text, '[¼-¾⅐-⅞]', ' \0', 'g'), '[⁻²³¹⁰⁴-⁹]+', '^\0', 'g'), '⁻⁰¹²³⁴⁵⁶⁷⁸⁹–', '-0123456789-')],
        lambda given: folded(given)
    )[1]
END], lambda given: CASE WHEN NOT regexp_matches(given, '[\\{~&_*`]|\d ?[mb]') THEN given ELSE
    regexp_replace(regexp_replace(
        unemphasised(regexp_replace(regexp_replace(digits_joined(given), '(\d)\*\*(\d)', '\1^\2', 'g'), '(\d ?)\*( ?\d)', '\1×\2', 'g')),
        '([$€£]\d[\d.,]*) ?mm?\b', '\1 million', 'g'), '([$€£]\d[\d.,]*) ?b\b', '\1 billion', 'g')
END)[1];

CREATE MACRO sign_pattern() AS '(?:-|\b(?:negative|minus) )?';
CREATE MACRO currency_pattern() AS '(?:(?:\\?[$€£¥₹]|\b(?:usd|eur|gbp|chf)) ?)?';
CREATE MACRO times_ten_pattern() AS '(?:e| ?(?:[x×·]|\\times|\\cdot) ?10\^[{(]?)';
CREATE MACRO scale_pattern() AS '(?:k\b| *(?:(?:hundred|thousand|million|billion|trillion|lakh|crore)(?:s|en)?\b|(?:bn|mn|mio|mrd)\b|[万亿]))';

-- It takes in what is not one plain number, such as 4:30, 2^10 or √2, so that no piece of that is read as the answer.
CREATE MACRO numeral_pattern() AS
    sign_pattern() || currency_pattern() || '-?(?:[√±]|\\pm ?|\\?sqrt[{(]?)?(?:'
    || '(?:\d+ ?)?\\[dt]?frac(?:\{(?:[^{}]|\{[^{}]*\})*\}| ?\d){2}|\d+ \d+/\d+|' || digits_pattern() || '|\.\d+'
    || ')(?:' || times_ten_pattern() || '[-+]?\d+|\^[{(]?-?\d+|' || scale_pattern() || '+| ?(?:π|\\pi\b|and an? (?:half|third|quarter)\b))?';

-- Numbers that are offered together: 14 or 30, 14 to 30 days, 14-30, between 14 and 30.
CREATE MACRO offer_pattern() AS
    '(?:between ' || numeral_pattern() || '[^\d.\n]{0,20} and \{?)?' || numeral_pattern() || '(?:[}$]*(?:'
    || ' ?%? ?[-—~±/] ?|(?: ?[%$€£]| ?[\pL°]+\b){0,2}\}?[,.?]?\s\(?(?:or|and/or|to|through|maybe|perhaps|possibly)(?:,? [a-z]+){0,3}?,?\s(?:\$?[a-z] ?= ?)?|\pL? ?[或到至]'
    || ')(?:\\boxed)?\{?' || numeral_pattern() || ')*';

-- A name such as B12 or GPT-4, a unit such as m^2, and a number that is denied are matched only to be left out.
CREATE MACRO offers_in(text) AS list_filter(
    regexp_extract_all(text, '(?:(?:\b(?:can)?not|\bnever|n''t)(?: be| equal| to)* |(?:≠|!=|\\neq?) ?)' || numeral_pattern() || '|' || offer_pattern()
        || '|\\[a-z]+|\.\.+|' || spaced_letter() || '+(?:(?:[-/]|[_^]\{?-?)?\d+(?:\.\d+)*|\.\b)'),
    lambda found: regexp_matches(found, '^(?:between )?' || numeral_pattern())
);

CREATE MACRO power_of(scale) AS coalesce(list_sum([
    CASE word WHEN 'hundred' THEN 2 WHEN 'k' THEN 3 WHEN 'thousand' THEN 3 WHEN '万' THEN 4 WHEN 'lakh' THEN 5 WHEN 'million' THEN 6
        WHEN 'mio' THEN 6 WHEN 'mn' THEN 6 WHEN 'crore' THEN 7 WHEN '亿' THEN 8 WHEN 'trillion' THEN 12 ELSE 9 END
    FOR word IN regexp_extract_all(scale, 'hundred|thousand|[mb]illion|trillion|lakh|crore|[bm]n|mio|mrd|[k万亿]')
]), 0);

-- A numeral as text that a cast reads, or NULL. A double alone would lose the last digits of a long whole number.
CREATE MACRO value_of(numeral) AS CASE WHEN regexp_full_match(numeral, '-?\d+(?:\.\d+)?') THEN numeral ELSE list_transform([regexp_extract(
    trim(regexp_replace(numeral, '(?:(\d) ?)?\\[dt]?frac\{(-?\d+)\}\{(\d+)\}', '\1 \2/\3')),
    '^(' || sign_pattern() || currency_pattern() || ' ?-?)(?:(?:(\d+) )?(\d+)/(\d+)|([\d., '']+?))(?:'
        || times_ten_pattern() || '([-+]?\d+)|(' || scale_pattern() || '+))?$',
    ['sign', 'whole', 'above', 'below', 'digits', 'power', 'scale']
)], lambda part: if(regexp_matches(part.sign, '[-a-z]'), '-', '') || CASE
    WHEN part.digits <> '' THEN plain_number(part.digits)
    ELSE (coalesce(try_cast(part.whole AS DOUBLE), 0) + try_cast(part.above AS DOUBLE) / try_cast(part.below AS DOUBLE))::VARCHAR
END || CASE WHEN part.power <> '' THEN 'e' || part.power WHEN part.scale <> '' THEN 'e' || power_of(part.scale) ELSE '' END)[1] END;

CREATE MACRO values_in(offer) AS CASE
    WHEN regexp_full_match(offer, '-?\d+(?:\.\d+)?') THEN [offer]
    ELSE [value_of(numeral) FOR numeral IN regexp_extract_all(offer, numeral_pattern())]
END;

CREATE MACRO is_number(text) AS coalesce(isfinite(try_cast(text AS DOUBLE)), false);

CREATE MACRO is_near(given, wanted, tolerance, relative) AS CASE
    WHEN tolerance + relative = 0 AND length(wanted) > 15 AND regexp_full_match(given || wanted, '[-\d]+')
        THEN ltrim(given, '0') = ltrim(wanted, '0')
    -- The last term is a double's own rounding, by which 1.1 - 1 is more than 0.1.
    ELSE abs(try_cast(given AS DOUBLE) - try_cast(wanted AS DOUBLE))
        <= greatest(tolerance, relative * abs(try_cast(wanted AS DOUBLE))) + 4e-16 * (abs(try_cast(wanted AS DOUBLE)) + tolerance)
END;
