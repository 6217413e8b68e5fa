"""Reading messages and tool calls, whatever their shape."""

from support.calls import call, calls, made, returns, says, user
from support.grading import Spoken, assert_outcomes, grade_all, steps_of

FORBIDS = {"forbidden_tools": ["refund"]}
TWO_TURNS = {"turns": ["Where is 7?", "Refund it."]}
FIRST = [user("Where is 7?"), calls("find", n=7), returns("late"), says("It is late.")]
SECOND = [user("Refund it."), calls("refund", n=7), returns("ok"), says("Refunded.")]


def calls_in(steps):
    return [(row["turn"], row["step"], row["name"], row["arguments"], row["result"]) for row in steps if row["name"]]


def test_every_shape_gives_the_same_steps():
    text = '{"n": 7}'
    chat = [calls("find", n=7), returns("late"), says("Late.")]
    old = [
        {"role": "assistant", "content": None, "function_call": {"name": "find", "arguments": text}},
        {"role": "function", "name": "find", "content": "late"},
        says("Late."),
    ]
    responses = [
        {"type": "reasoning", "id": "r", "summary": []},
        {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "find", "arguments": text},
        {"type": "function_call_output", "call_id": "c", "output": "late"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Late."}]},
    ]
    use = {"type": "tool_use", "id": "t", "name": "find", "input": {"n": 7}}
    anthropic = [
        says([{"type": "thinking", "thinking": "hm"}, use]),
        user([{"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "late"}]}]),
        says([{"type": "text", "text": "Late"}, {"type": "text", "text": "."}]),
    ]
    langchain = [
        {"type": "ai", "content": "", "tool_calls": [{"name": "find", "args": {"n": 7}, "id": "c"}]},
        {"type": "tool", "name": "find", "tool_call_id": "c", "content": "late"},
        {"type": "ai", "content": "Late.", "invalid_tool_calls": []},
    ]
    lists = [
        {"name": "find", "arguments": text, "result": "late"},
        {"name": "find", "args": {"n": 7}, "output": "late"},
        {"name": "find", "input": {"n": 7}, "result": "late"},
    ]
    outputs = [
        *({"messages": messages} for messages in (chat, old, responses, anthropic, langchain)),
        *(Spoken([messages]) for messages in (chat, responses, anthropic)),
        *(made(listed, answer="Late.") for listed in lists),
        {"messages": [{"role": "system", "content": "Be brief."}, user("?"), *chat], "tool_calls": ["find"]},
        {"messages": [user("?"), says("Late.")], "tool_calls": lists[:1]},
    ]
    for output, steps in zip(outputs, steps_of({}, outputs), strict=True):
        assert [(row["role"], row["text"]) for row in steps] == [("user", "?"), ("tool", None), ("assistant", "Late.")]
        assert calls_in(steps) == [(1, 1, "find", '{"n":7}', "late")], output


def test_a_result_belongs_to_the_nearest_call_before_it_with_its_id():
    both = calls("a", "x") | {"tool_calls": [*calls("a", "x")["tool_calls"], *calls("b", "y")["tool_calls"]]}
    messages = [
        both,
        returns("of b", "y"),
        returns({"of": "a"}, "x"),
        calls("c", "y"),
        calls("d", "x"),
        returns("", "x"),
    ]
    (steps,) = steps_of({}, [{"messages": messages}])
    assert [(name, result) for _, _, name, _, result in calls_in(steps)] == [
        *(("a", '{"of":"a"}'), ("b", "of b"), ("c", None), ("d", "")),
    ]


def test_what_cannot_be_read_is_a_failure_and_never_no_calls():
    unknown = "not a message or a tool call of a known shape"
    assert_outcomes(
        {"type": "forbidden_tools"},
        [
            (FORBIDS, made(), "pass"),
            (FORBIDS, {"tool_calls": None}, "fail", "does not tell which tools"),
            (FORBIDS, {"messages": [says("No.") | {"tool_calls": None, "toolCalls": []}]}, "pass"),
            (FORBIDS, Spoken([[says("No.")]]), "pass"),
            (FORBIDS, "No.", "fail", "nothing at $.messages or $.tool_calls"),
            (FORBIDS, {"answer": "No.", "messages": []}, "fail", "does not tell which tools"),
            (FORBIDS, {"tool_calls": 1}, "fail", unknown),
            (FORBIDS, {"tool_calls": {"refund": {}}}, "fail", unknown),
            (FORBIDS, made({"tool": "refund"}), "fail", unknown),
            (FORBIDS, made(None), "fail", unknown),
            (FORBIDS, {"messages": "called refund"}, "fail", unknown),
            (FORBIDS, {"messages": [says("No.") | {"toolCalls": [call("refund")]}]}, "fail", unknown),
            (FORBIDS, {"messages": [{"role": "model", "parts": [{"functionCall": call("refund")}]}]}, "fail", unknown),
            (FORBIDS, {"messages": [says([{"toolUse": call("refund")}])]}, "fail", unknown),
            (FORBIDS, {"messages": [{"type": "web_search_call", "id": "w"}]}, "fail", unknown),
            (FORBIDS, {"messages": [returns("refunded"), says("Done.")]}, "fail", "follows no call"),
            (FORBIDS, made({"name": "find", "arguments": '{"n": '}), "fail", "arguments of find are not JSON"),
            (FORBIDS, made({"name": "find", "arguments": '{"n": NaN}'}), "fail", "not JSON"),
            (FORBIDS, made({"name": "find", "arguments": [7]}), "fail", "not a JSON object"),
            (FORBIDS, made({"name": "find", "arguments": '{"a": {"n": 1, "n": 2}}'}), "fail", "a key twice"),
            (FORBIDS, '{"tool_calls": [], "tool_calls": ["refund"]}', "fail", "more than once"),
        ],
    )


def test_a_path_that_the_suite_sets_must_be_there():
    table = [(FORBIDS, {"trace": ["find"]}, "pass"), (FORBIDS, {"messages": [says("No.")]}, "fail", "$.trace")]
    assert_outcomes({"type": "forbidden_tools"}, table, output={"tool_calls": "$.trace"})


def test_a_conversation_has_the_same_calls_however_much_each_reply_echoes():
    def wrapped(messages):
        return [user(f"Customer: {each['content']}") if each["role"] == "user" else each for each in messages]

    history = [user("Hi."), calls("refund", "c0", n=1), returns("ok", "c0"), says("Hello.")]
    outputs = [
        [{"messages": FIRST}, {"messages": SECOND}],
        [{"messages": FIRST[1:]}, {"messages": SECOND[1:]}],
        [{"messages": FIRST}, {"messages": FIRST + SECOND}],
        [{"messages": history + FIRST}, {"messages": history + FIRST + SECOND}],
        [{"messages": wrapped(history + FIRST)}, {"messages": wrapped(history + FIRST + SECOND)}],
        [{"messages": FIRST}, {"messages": [FIRST[0], FIRST[-1], *SECOND]}],
        [{"messages": FIRST}, {"messages": FIRST[2:] + SECOND}],
        {"messages": FIRST + SECOND},
        {"messages": wrapped(FIRST + SECOND)},
        {"messages": history + FIRST + SECOND},
        {"messages": [*FIRST, user("Check your work."), *SECOND]},
        Spoken([FIRST[1:], SECOND[1:]]),
    ]
    for output, steps in zip(outputs, steps_of(TWO_TURNS | {"messages": history}, outputs), strict=True):
        assert calls_in(steps) == [(1, 1, "find", '{"n":7}', "late"), (2, 2, "refund", '{"n":7}', "ok")], output
        assert [row["text"] for row in steps if row["role"] == "assistant"] == ["It is late.", "Refunded."], output


def test_a_call_that_is_made_again_is_not_taken_for_an_echo():
    again = [user("Yes."), calls("refund"), returns("ok"), says("Done.")]
    outputs = [
        [{"messages": again}, {"messages": again}],
        [{"messages": again}, {"messages": again + again}],
        [{"messages": again}, {"messages": [*again, user("Observation: ok"), says("Done.")]}],
        [made("refund"), made("refund")],
        {"messages": again + again},
    ]
    for steps in steps_of({"turns": ["Yes.", "Yes."]}, outputs):
        assert [found[:3] for found in calls_in(steps)] == [(1, 1, "refund"), (2, 2, "refund")]


def test_calls_in_the_case_are_not_the_systems():
    history = [user("Refund 1."), calls("refund", n=1), returns("ok")]
    echoed = {"messages": [*history, says("Done.")]}
    assert_outcomes(
        {"type": "forbidden_tools"},
        [
            (FORBIDS | {"question": None, "messages": history}, echoed, "pass"),
            (FORBIDS | {"question": None, "messages": history}, {"messages": history + history[1:]}, "fail"),
            (FORBIDS | {"question": None, "messages": history}, {"messages": history[1:]}, "fail"),
            (FORBIDS | {"messages": history}, {"messages": [*history, user("?"), says("No.")]}, "pass"),
            (FORBIDS | {"messages": history}, {"messages": [*history, calls("refund", n=2), user("?")]}, "fail"),
            (FORBIDS, echoed, "fail"),
        ],
    )


def test_the_answer_of_a_transcript_is_its_last_text_unless_a_path_says_otherwise():
    fact = {"required_facts": ["late"]}
    table = [
        (fact, {"messages": [*FIRST, user("Thanks.")]}, "pass"),
        (fact, {"messages": [*FIRST[:-1], says("<think>late</think>No idea.")]}, "fail"),
        (fact, {"messages": FIRST[:-1]}, "fail"),
        (fact, {"messages": [user("late")]}, "fail", "the transcript has no reply"),
        (fact, {"messages": FIRST, "answer": "No idea."}, "fail"),
    ]
    assert_outcomes({"type": "required_facts"}, table, output={"messages": "$.messages"})
    bare = [(fact, FIRST, "pass"), (fact, FIRST[:-1], "fail"), (fact, ["late"], "fail")]
    assert_outcomes({"type": "required_facts"}, bare, output={"messages": "$"})
    assert_outcomes(
        {"type": "required_facts"},
        [(*table[0][:2], "fail", "$.text")],
        output={"answer": "$.text", "messages": "$.messages"},
    )


def test_a_model_that_stops_at_a_call_has_not_abstained_and_fails_unless_the_call_is_graded():
    stopped = Spoken([[calls("refund", text="One moment.")]])
    unseen, expected, silent = grade_all(
        [{"type": "tool_calls"}, {"type": "abstention"}],
        [({}, stopped), ({"expected_tools": ["refund"]}, stopped), ({"behavior": "abstain"}, Spoken([[calls("a")]]))],
    )
    assert (unseen["call"]["outcome"], unseen["call"]["cause"]) == ("fail", "unanswered_call")
    assert "refund" in unseen["call"]["reason"]
    assert {grade["outcome"] for grade in expected.values()} == {"pass"}
    assert silent["abstention"]["outcome"] == "fail"
    assert grade_all([], [({"expected_tools": ["refund"]}, stopped)])[0]["call"]["outcome"] == "fail"


def test_a_suite_that_is_not_about_transcripts_takes_no_answer_from_one():
    table = [({"required_facts": ["late"]}, {"messages": FIRST}, "fail", "nothing at $.answer")]
    assert_outcomes({"type": "required_facts"}, table)
