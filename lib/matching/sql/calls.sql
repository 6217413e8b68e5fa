-- Reading messages and tool calls.

CREATE MACRO json_items(value) AS
    CASE json_kind(value) WHEN 'list' THEN json_extract(value, '$[*]') WHEN 'null' THEN []
         ELSE CASE WHEN value IS NULL THEN [] ELSE [value::JSON] END END;

CREATE MACRO is_text_block(block) AS
    coalesce(json_extract_string(block, '$.type') IN ('text', 'input_text', 'output_text', 'refusal'), false);

CREATE MACRO text_of_blocks(blocks) AS
    array_to_string([coalesce(block ->> 'text', block ->> 'refusal') FOR block IN blocks IF is_text_block(block)], '');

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

CREATE MACRO is_named(name, patterns) AS len(list_filter(patterns, lambda pattern: name GLOB pattern)) > 0;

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
