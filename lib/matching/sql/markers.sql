-- Citation markers in prose, and the documents that ids belong to.

-- The pattern's first group, else all that it matches. An id that it does not match is its own document.
CREATE MACRO document_of(id, pattern) AS
    CASE WHEN pattern::VARCHAR IS NULL THEN id ELSE coalesce(
        nullif(regexp_extract(id, '(?:' || pattern || ')()', 1), ''), nullif(regexp_extract(id, pattern), ''), id
    ) END;

CREATE MACRO documents_of(ids, pattern) AS
    CASE WHEN pattern::VARCHAR IS NULL THEN ids ELSE list_transform(ids, lambda id: document_of(id, pattern)) END;

-- Citing a chunk cites that passage alone, and citing a document cites all its passages.
CREATE MACRO is_cited(id, cited, pattern) AS
    list_has_any([id, document_of(id, pattern)], cited) OR list_contains(documents_of(cited, pattern), id);

-- Each pair of brackets outside code: its `text`, what is `inside`, and the target where it is a Markdown `link`.
CREATE MACRO brackets_in(text) AS
    list_transform(
        list_filter(
            regexp_extract_all(text, '(?s)```.*?```|`[^`\n]*`|\\?[\[【［][^\[\]【】［］\n]+[\]】］](?:\((?:https?:|[#/])[^()\s]*\))?'),
            lambda found: NOT starts_with(found, '`')
        ),
        lambda found: regexp_extract(found, '^(?P<text>\\?[\[【［]\^? *(?P<inside>.*?)(?: *|\\)[\]】］])(?P<link>.*)', ['text', 'inside', 'link'])
    );

CREATE MACRO marker_items(inside) AS
    regexp_split_to_array(regexp_replace(
        regexp_replace(translate(inside, '０１２３４５６７８９', '0123456789'), '(\d),? (?:and|&) ', '\1,', 'g'),
        '(?i)(^|[,;] *)(?:source|document|doc|ref)s?[: ] *|^(\d+)†.*', '\1\2', 'g'
    ), ' *[,;，、] *');

-- 1-3 is 1, 2 and 3. A range that runs backwards or past any list of sources stays one item, which points at nothing.
CREATE MACRO spelt_out(item) AS
    list_transform([try_cast(regexp_extract(item, '^(\d+) *[-–—] *(\d+)$', ['low', 'high']) AS STRUCT(low INT, high INT))], lambda ends:
        CASE WHEN ends.high - ends.low BETWEEN 0 AND 99 THEN generate_series(ends.low, ends.high)::VARCHAR[] ELSE [item] END
    )[1];

CREATE MACRO id_shape(id) AS
    regexp_replace(regexp_replace(regexp_replace(id, '[a-z]+', 'a', 'g'), '[A-Z]+', 'A', 'g'), '\d+', '0', 'g');

-- Whether what names no source was meant to: [returns-2027], or [doc7] beside doc1, and not [sic] or [EMIM].
CREATE MACRO looks_like_an_id(item, shapes) AS
    length(item) > 1 AND item <> 'sic' AND (
        list_contains(shapes, id_shape(item))
        OR (length(item) > 3 AND regexp_matches(item, '[A-Za-z]') AND regexp_full_match(item, '\w[^\s]*[-_#/:.][^\s]*\w|\w[-_#/:.]\w+'))
    );

-- An item is one of the `known` ids, else a position in `ranked`. Each marker has the `ids` that it cites, with the
-- `dangling` items that point at no source among them, and `is_sound` where it holds sources and nothing else.
CREATE MACRO markers_among(brackets, ranked, known, shapes) AS
    list_filter(list_transform(brackets, lambda bracket: list_transform(
        [list_transform(
            CASE WHEN list_contains(known, bracket.inside) THEN [bracket.inside] ELSE flatten(list_transform(
                marker_items(bracket.inside), lambda item: CASE WHEN list_contains(known, item) THEN [item] ELSE spelt_out(item) END
            )) END,
            lambda item: {
                source: CASE
                    WHEN list_contains(known, item) THEN item
                    WHEN regexp_full_match(item, '[1-9]\d*') THEN ranked[try_cast(item AS INT)]
                END,
                meant: CASE
                    WHEN regexp_full_match(item, '\d+(?: *[-–—] *\d+)?') THEN item
                    -- A link's text is more often a word or a host.
                    WHEN (bracket.link = '' OR (regexp_matches(item, '[\d#]') AND list_contains(shapes, id_shape(item))))
                        AND looks_like_an_id(item, shapes) THEN item
                END
            }
        )],
        lambda items: {
            text: bracket.text, inside: bracket.inside, link: bracket.link,
            ids: [coalesce(item.source, item.meant) FOR item IN items IF coalesce(item.source, item.meant) IS NOT NULL],
            dangling: [item.meant FOR item IN items IF item.source IS NULL AND item.meant IS NOT NULL],
            is_sound: list_bool_and([item.source IS NOT NULL FOR item IN items])
        }
    )[1]), lambda marker: len(marker.ids) > 0);

-- The work grows with the square of their number, so a runaway answer gets one marker that points at nothing instead.
CREATE MACRO markers_in(text, ranked, known) AS
    list_transform([{brackets: brackets_in(text), shapes: list_distinct([id_shape(id) FOR id IN known])}], lambda found:
        markers_among(found.brackets[:500], ranked, known, found.shapes) || CASE WHEN len(found.brackets) > 500 THEN
            [{text: '[…]', inside: '…', link: '', ids: ['past the 500th'], dangling: ['past the 500th'], is_sound: false}]
        ELSE [] END
    )[1];

-- Where a suite does not say that citations are inline: the brackets that hold only small numbers or known ids.
CREATE MACRO likely_markers_in(text, known) AS
    list_filter(brackets_in(text), lambda bracket: list_contains(known, bracket.inside) OR list_bool_and(list_transform(
        marker_items(bracket.inside), lambda item: list_contains(known, item) OR regexp_full_match(item, '\d\d?\d?(?: *[-–—] *\d\d?\d?)?')
    )));

CREATE MACRO without_texts(text, unwanted) AS
    list_reduce([text] || coalesce(list_distinct(unwanted), []), lambda rest, each_text: replace(rest, each_text, ' '));

-- Whether one of a case's wordings spells the marker out, and so is looking for it.
CREATE MACRO is_spelt_in(marker, wordings) AS
    len(list_filter(wordings, lambda wording:
        contains(wording, marker.text) OR (regexp_matches(marker.inside, '^\d+ *[-–—,]') AND contains(wording, marker.inside))
    )) > 0;

-- A marker states no fact.
CREATE MACRO stating_no_marker(text, markers, wordings) AS
    without_texts(text, [marker.text || marker.link FOR marker IN markers IF NOT is_spelt_in(marker, wordings)]);

-- One that points at sources makes no claim either, unless it is the marker or its id that is forbidden.
CREATE MACRO claiming_no_marker(text, markers, wordings) AS
    without_texts(text, [
        marker.text FOR marker IN markers IF marker.is_sound AND NOT is_spelt_in(marker, wordings) AND NOT list_has_any(
            regexp_split_to_array(lower(marker.inside), '[,;:# ]+') || [lower(marker.inside)],
            [lower(wording) FOR wording IN wordings IF NOT regexp_full_match(wording, '\d+')]
        )
    ]);
