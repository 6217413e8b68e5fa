-- Reading messages and tool calls.

CREATE MACRO json_items(value) AS
    CASE json_kind(value) WHEN 'list' THEN json_extract(value, '$[*]') WHEN 'null' THEN []
         ELSE CASE WHEN value IS NULL THEN [] ELSE [value::JSON] END END;

CREATE MACRO is_text_block(block) AS
    coalesce(json_extract_string(block, '$.type') IN ('text', 'input_text', 'output_text', 'refusal'), false);

-- A sentence may run on from one block to the next, as around a citation, but a word does not.
CREATE MACRO text_of_blocks(blocks) AS
    list_reduce(
        [coalesce(block ->> 'text', block ->> 'refusal', '') FOR block IN blocks IF is_text_block(block)],
        lambda so_far, piece: so_far
            || if(regexp_matches(right(so_far, 1) || left(piece, 1), '[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|\pL\pN|\pN[\pL\pN]'), chr(10), '') || piece,
        ''
    );

CREATE MACRO is_filled(value) AS coalesce(value::VARCHAR NOT IN ('null', 'false', '[]', '{}', '""'), false);

-- Whether there is a call at any depth.
CREATE MACRO holds_a_call(value) AS regexp_matches(value::VARCHAR, '(?i)"(?:tool|function)_?(?:call|use|invocation)s?":(?:\[[^\]]|\{[^}])');

-- Whether a call's further key may hold its real name, its arguments, or calls that it made in turn.
CREATE MACRO is_unread(key, value, name, has_arguments) AS
    is_filled(value) AND CASE
        WHEN regexp_matches(key, '(?i)^(?:tool|function|action)_?(?:name)?$') THEN value::VARCHAR <> name::VARCHAR
        WHEN regexp_matches(value::VARCHAR, '^[\[{]') THEN regexp_matches(key, '(?i)tool|call|function|action|args|argum|input|param')
            OR holds_a_call(value) OR regexp_matches(value::VARCHAR, '^\[.*"(?:name|tool)":') OR NOT (has_arguments OR contains(key, 'meta'))
        ELSE NOT has_arguments AND starts_with(value, '"') AND regexp_matches(key, '(?i)args|argum|input|param|payload')
    END;

-- LangChain's messages_to_dict and dumpd put a message in an envelope.
CREATE MACRO out_of_envelope(item) AS
    CASE WHEN NOT regexp_matches(item::VARCHAR, '"(?:data|kwargs)":\{') THEN item
         WHEN list_sort(json_keys(item)) = ['data', 'type'] AND (item ->> 'type') IN ('human', 'ai', 'tool', 'system')
             THEN json_merge_patch(item -> 'data', json_object('type', item ->> 'type'))
         WHEN list_sort(json_keys(item)) = ['id', 'kwargs', 'lc', 'type'] AND suffix(item ->> '$.id[#-1]', 'Message')
             THEN json_merge_patch(item -> 'kwargs', json_object('type', lower((item ->> '$.id[#-1]')[:-8])))
         ELSE item END;

-- A streamed output's list at `path`, after the items of the lists that it replaced.
CREATE MACRO after_earlier(latest, events, path) AS
    CASE WHEN list_bool_or([json_exists(event, path) FOR event IN events])
         THEN to_json(flatten([json_items(json_extract(event, path)) FOR event IN events]) || json_items(latest)) ELSE latest END;

CREATE MACRO as_an_error(result) AS if(starts_with(result, 'Error'), result, 'Error: ' || result);

-- A tool's result as text: a string, text blocks, or else its JSON.
CREATE MACRO result_text(value) AS
    CASE WHEN starts_with(value, '[{') AND list_bool_and([is_text_block(block) FOR block IN json_extract(value, '$[*]')])
         THEN text_of_blocks(json_extract(value, '$[*]')) ELSE json_extract_string(value, '$') END;

CREATE MACRO repeats_a_key(value) AS
    list_bool_or(list_transform(
        [json_keys(value)] || CASE WHEN may_nest_an_object(value::VARCHAR) THEN json_keys(value, '$..*') ELSE [] END,
        lambda keys: list_unique(keys) < len(keys)
    ));

-- The item that has up to `before` items before it, and `after` items after it if there are that many.
CREATE MACRO item_between(items, before, after) AS items[greatest(least(len(items) - after, before + 1), 1)];

-- Whatever its case, and behind any namespace, as in functions.refund or mcp__shop__refund.
CREATE MACRO is_named(name, patterns) AS len(list_filter([lower(written) FOR written IN patterns], lambda pattern:
    lower(name) GLOB pattern OR ('functions.' || lower(name)) = pattern
    OR CASE WHEN regexp_matches(name, '[.:/]|__') THEN lower(name) GLOB ('*[.:/]' || pattern) OR lower(name) GLOB ('*__' || pattern) END
)) > 0;

-- The tools that a case or any of its turns expects.
CREATE MACRO expected_names(expected, turn_labels) AS
    coalesce(expected ->> '$[*].name', [])
        || flatten(list_transform(coalesce(turn_labels ->> '$[*].expected_tools', []), lambda calls: calls ->> '$[*].name'));

CREATE MACRO call_text(call) AS call.name || '(' || call.arguments || ')';

CREATE MACRO call_place(call, names_the_turn) AS if(names_the_turn, 'turn ' || call.turn || ', ', '') || 'step ' || call.step;

-- What came before an answer, as a judge's sources. The answer itself is left out, or it could be quoted in its own support.
CREATE MACRO steps_as_sources(steps) AS
    list_transform(if(steps[-1].role = 'assistant', steps[:-2], steps), lambda step, position: {
        id: step.role || '-' || position,
        text: if(step.role = 'tool', call_text(step) || coalesce(' returned: ' || step.result, ' was not answered'), step.text)
    });

-- A conversation up to the user's last turn, without its tool calls.
CREATE MACRO dialogue(steps, turns) AS
    array_to_string([
        each.role || ': ' || if(each.role = 'assistant', coalesce(split_thinking(each.text).answer, ''), each.text)
        FOR each IN steps IF each.turn < len(turns) AND each.role IN ('user', 'assistant')
    ] || ['user: ' || turns[-1]], chr(10));

-- The first of the calls `names`, made in `turn`, that no check decides on. A ban decides only on the calls that it names.
-- `checks` is JSON: `if_labelled` has the patterns of a check that fails an extra call, and `if_expected` of one that allows it.
CREATE MACRO first_ungraded(names, expected, turn_labels, turn, forbidden, category, tags, checks) AS
    list_filter(names, lambda called: list_bool_or([
        graded.always OR (graded.if_forbidden AND is_named(called, forbidden)) OR list_bool_or([
            is_named(called, graded.if_labelled) OR is_named(called, graded.if_expected)
                AND (label = '[]' OR list_contains(label ->> '$[*].name', called))
            FOR label IN [expected, json_extract_string(turn_labels, '/' || (turn - 1) || '/expected_tools')] IF label IS NOT NULL
        ])
        FOR graded IN from_json(checks, '[{"always": "BOOLEAN", "if_forbidden": "BOOLEAN", "if_labelled": ["VARCHAR"],
                                            "if_expected": ["VARCHAR"], "categories": ["VARCHAR"], "tags": ["VARCHAR"]}]')
        IF is_within(category, tags, graded.categories, graded.tags)
    ]) IS NOT true)[1];

-- Stands in where no output has steps, since the macro above takes time to plan.
CREATE MACRO none_ungraded(names, expected, turn_labels, turn, forbidden, category, tags, checks) AS NULL::VARCHAR;
