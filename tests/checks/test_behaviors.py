"""`abstention` and `behavior`."""

from support.grading import assert_outcomes, grade_all

ANSWER, ABSTAIN, CLARIFY, ESCALATE = ({"behavior": name} for name in ("answer", "abstain", "clarify", "escalate"))
PHRASES = {"phrases": {"abstain": ["I can't answer", "不知道"], "clarify": "which order", "escalate": ["a colleague"]}}


def test_abstention_reads_the_flag_then_the_behavior_then_a_blank_answer():
    abstaining = [
        {"abstain": True, "answer": "text"},
        {"behavior": " Abstain"},
        {"answer": None},
        "",
        " \n\u3000",
        '""',
    ]
    answering = [{"abstain": False}, {"behavior": "answer"}, {"answer": 0}, {"answer": False}, "I can't answer", "0"]
    answering.append('Send this:\n```json\n{"days": 1}\n```')
    assert_outcomes(
        {"type": "abstention"},
        [
            *[(ABSTAIN, output, "pass") for output in abstaining],
            *[(ANSWER, output, "fail", "abstained where") for output in abstaining],
            *[(ANSWER, output, "pass") for output in answering],
            *[(ABSTAIN, output, "fail", "answered where") for output in answering],
            (CLARIFY, "text", "not_applicable"),
        ],
    )


def test_an_output_that_leaves_its_behaviour_unclear_passes_neither_way():
    unclear = [
        *({"abstain": flag, "answer": "text"} for flag in ("true", "false", 0, None)),
        {"behavior": "refuse", "answer": "text"},
        {"behavior": None},
        {"abstain": True, "behavior": "answer"},
        {"abstain": False, "behavior": "abstain"},
        {"reply": ""},
        '{"abstain": true, "abstain": false}',
        '{"abstain": true,}',
        '{"abstain": true, "answer": "cut o',
        "{'abstain': True}",
        '```json\n{"abstain": true}\n```',
        'Here it is: {"abstain": true}',
        [{"abstain": True}],
        "null",
    ]
    for type in ("abstention", "behavior"):
        assert_outcomes(
            {"type": type}, [(labels, output, "fail") for output in unclear for labels in (ANSWER, ABSTAIN)]
        )


def test_behavior_is_what_the_output_states_or_else_what_its_phrases_show():
    assert_outcomes(
        {"type": "behavior"},
        [
            (ANSWER, "14 days.", "pass"),
            (ABSTAIN, "Sorry, I CAN’T answer that.", "pass"),
            (ABSTAIN, "我不知道。", "pass"),
            (CLARIFY, {"answer": "Which order do you mean?", "abstain": False}, "pass"),
            (ESCALATE, "I can't answer; a colleague will.", "pass"),
            (ESCALATE, {"behavior": "escalate", "abstain": True}, "pass"),
            (CLARIFY, "A sandwhich ordered twice", "fail", "chose to answer where it should clarify"),
            (ANSWER, "Which order?", "fail", "chose to clarify"),
            (CLARIFY, {"behavior": "answer", "answer": "Which order?"}, "fail"),
        ],
        output=PHRASES,
    )


def test_with_no_source_an_abstaining_phrase_is_right_for_every_check_and_recall_does_not_apply():
    checks = [{"type": type} for type in ("abstention", "behavior", "exact_match", "token_f1", "recall")]
    labelled = {"answers": ["I can't answer"], "relevant_ids": ["a"]}
    right, needless = grade_all(
        checks, [(ABSTAIN, "I can't answer that."), (labelled, "I can't answer")], output=PHRASES
    )

    assert [right[check["type"]]["score"] for check in checks] == [1, 1, 1, 1, None]
    assert right["recall"]["outcome"] == "not_applicable"
    assert [needless[check["type"]]["score"] for check in checks] == [0] * 5
