"""`choice`."""

import pytest
from passline.schemas.errors import InputError

from support.grading import assert_outcomes, grade, notes_on

LETTERS = {"type": "choice", "options": ["A", "B", "C", "D", "I"]}


def rows(right, wrong):
    return [
        ({"expected": label}, text, outcome)
        for table, outcome in ((right, "pass"), (wrong, "fail"))
        for label, texts in table.items()
        for text in texts
    ]


def test_a_letter_is_told_from_a_word_and_a_hedge_fails():
    right = {
        "B": ["B", "b", "(B)", "**B**", "B) Paris", "The answer is B.", r"\boxed{B}",
              "I think B is a good answer.", "Not A. B.", "Ｂ",
              "A good answer is B", "B, since A is wrong", "B. An X-ray, e.g. in D.C.",
              "I'd say option B", "答案是B", {"answer": "B"}],
        "(A)": ["A", "a", "A is right", "It is A since it flies", "A.", "A) a cat"],
        "I": ["I", "(I)", "I pick I."],
    }  # fmt: skip
    wrong = {
        "B": ["A, B", "B, A", "A or B", "A/B", "B or c", "B or E", "B and D", "AB", "Both", "",
              "not B", "It isn't B", "B is wrong", "C",
              "A seems right, but so does B", "B, if not A", "A) no B) yes", "B-movie",
              "<think>B</think>C", {"answer": "B?", "abstain": True}],
        "A": ["A cat sat.", "It is a cat", "A Labrador", "Is it A? Surely not. B."],
        "I": ["I do not know", "I'm lost"],
        "(A)": ["N/A", "A 2019 study found nothing.", "A **key** point is missing."],
        "C": ["30°C", "It is **not** C", "C is the wrong answer", "Anything but C", "I do not think that it is C"],
    }  # fmt: skip
    assert_outcomes(LETTERS, rows(right, wrong))


def test_words_are_matched_whole_and_the_longest_wins():
    options = {
        "spam": ["junk"],
        "not_spam": [],
        "very spam": [],
        "C#": [],
        "C": [],
        "yes": [],
        "no": [],
        "满意": [],
        "不满意": [],
    }
    right = {
        "spam": ["Spam\n", "This is junk.", "spam (junk)"],
        "not_spam": ["NOT SPAM", "not-spam", "It isn't spam"],
        "Very Spam": ["very_spam"],
        "C#": ["Use C#."],
        "yes": ["Yes, there is no doubt.", "Yes, not no"],
        "no": ["No.", "Answer: no", "No it is not"],
        "不满意": ["客户不满意"],
    }
    wrong = {
        "spam": ["not spam", "spammer", "very spam", "spam or ham", "Spam. Then again, not spam."],
        "C": ["C#", "C++"],
        "Spam": [
            "No spam detected",
            "Spam: no",
            "is_spam=false",
            "spam_x",
            "spam-free",
            "It doesn't look like spam.",
            '["spam", "fraud"]',
        ],
        "no": ["Order no. 1234 is eligible", "There is no way to know", "Yes and no"],
        "满意": ["不满意"],
    }
    assert_outcomes({"type": "choice", "options": options}, rows(right, wrong))


def test_multiple_needs_all_of_the_options_and_no_other():
    assert_outcomes(
        LETTERS | {"multiple": True},
        [
            ({"expected": ["A", "C"]}, "C and A", "pass"),
            ({"expected": "A, C"}, '["A", "C"]', "pass"),
            ({"answers": ["A", "C"]}, "A", "fail", "chooses A, not A, C"),
            ({"answers": ["A", "C"]}, "A, B, C", "fail"),
            ({"answers": ["A", "C"]}, "A or C", "fail", "hedges"),
            ({"expected": []}, "None of them", "pass"),
        ],
    )


def test_labels_must_be_options():
    assert_outcomes(
        LETTERS,
        [
            ({"answers": ["A", "B"]}, "B", "pass"),
            ({"answers": ["A", "B"]}, "A, B", "fail"),
            ({"expected": "E"}, "E", "error", '"E" is not one of the options'),
            ({"expected": "A, B"}, "A, B", "error"),
            ({}, "A", "not_applicable"),
        ],
    )
    with pytest.raises(InputError, match="cannot be told apart"):
        grade({"type": "choice", "options": ["a-b", "A B"]}, {}, "x")


def test_without_options_the_labels_give_them():
    assert_outcomes({"type": "choice"}, [({"answers": ["B"]}, "A, B", "fail"), ({"answers": ["B"]}, "B.", "pass")])
    assert_outcomes(
        {"type": "choice", "path": "$.ok"},
        [
            ({"expected": True}, {"ok": True}, "pass"),
            ({"expected": False}, {"ok": True}, "fail"),
            ({"expected": False}, {}, "fail"),
        ],
    )


def test_a_hedge_is_seen_past_the_end_of_what_extract_takes():
    right = {
        "B": ["A is out, so the answer is (B).", "The answer is B. A is close.", "The answer is B because C is too big"]
    }
    wrong = {
        "B": [
            "The answer is (B) or (C).",
            "The answer is B, C",
            "The answer is B and C",
            "The answer is Both",
            "The answer is B. Or C.",
        ],
    }
    assert_outcomes(LETTERS, rows(right, wrong), output={"extract": r"answer is \(?([A-J])"})


def test_exact_match_points_to_the_checks_that_tell_such_references_apart():
    examples = [({"answers": [answer]}, "x") for answer in ("B", "-5", "1.5", "1066", "Paris")]
    (note,) = notes_on([{"type": "exact_match"}], examples)
    assert "3 cases" in note
    assert "{type: choice}" in note
    assert "{type: number}" in note
    assert notes_on([{"type": "token_f1"}], examples[3:]) == []


def test_a_field_must_be_an_option_whole():
    right, wrong = {"refund": [{"intent": "Refund"}]}, ["no_refund", "refund request", ["refund", "billing"], None]
    check = {"type": "choice", "path": "$.intent", "options": ["refund", "cancel"]}
    assert_outcomes(check, rows(right, {"refund": [{"intent": value} for value in wrong]}))
