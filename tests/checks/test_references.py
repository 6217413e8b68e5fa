"""`exact_match` and `token_f1`."""

import random
import re
import string
from collections import Counter

import pytest

from support.grading import assert_outcomes, grade_all


def test_exact_match_ignores_case_punctuation_and_articles_only():
    assert_outcomes(
        {"type": "exact_match"},
        [
            ({"answers": ["Rome", "the Eiffel Tower"]}, " An eiffel  tower!", "pass"),
            ({"answers": ["14"]}, {"answer": 14}, "pass"),
            ({"answers": ["Paris"]}, "Paris, France", "fail", "matches no reference"),
            ({"answers": ["Paris"]}, {"answer": "Paris", "abstain": True}, "fail", "gave no answer"),
            ({"answers": []}, "", "pass"),
            ({"answers": []}, "Paris", "fail", "has no answer"),
            ({"answers": []}, {"reply": "Paris"}, "fail", "nothing at $.answer"),
            ({}, "Paris", "not_applicable"),
        ],
    )


@pytest.mark.parametrize("check", [{"type": "exact_match"}, {"type": "token_f1", "min": 1}])
def test_a_reference_that_is_only_an_article_or_a_sign_is_not_the_empty_answer(check):
    assert_outcomes(
        check,
        [
            ({"answers": ["A"]}, "a.", "pass"),
            ({"answers": ["+"]}, " + ", "pass"),
            ({"answers": [""]}, "", "pass"),
            *[({"answers": ["A"]}, output, "fail") for output in ("", "B", "the", "?")],
            *[({"answers": ["+"]}, output, "fail") for output in ("", "-")],
        ],
    )


def test_a_score_equal_to_its_minimum_passes():
    labels = {"answers": ["b c d e f"]}
    table = [(labels, "b c d x y", "pass"), (labels, "b c x y z", "fail", "0.4 is below the minimum of 0.6")]
    assert_outcomes({"type": "token_f1", "min": 0.6}, table)


def words(text):
    bare = "".join(character for character in text.lower() if character not in string.punctuation)
    return re.sub(r"\b(a|an|the)\b", " ", bare).split()


def f1(answer, reference):
    return 2 * (Counter(answer) & Counter(reference)).total() / (len(answer) + len(reference))


def test_scores_agree_with_a_plain_implementation_on_random_text():
    rng = random.Random(1)
    pieces = [
        "a",
        "an",
        "The",
        "cat",
        "Cat",
        "été",
        "ÉTÉ",
        "14",
        "猫",
        "-",
        "'",
        ".",
        "—",
        "’",
        "_",
        *" " * 8,
        "\n",
        "\xa0",
    ]

    def text():
        return "".join(rng.choices(pieces, k=rng.randint(1, 7)))

    pairs = [([text(), text()], text()) for _ in range(3000)]
    pairs = [(references, answer) for references, answer in pairs if any(map(words, references))]
    examples = [({"answers": references}, {"answer": answer}) for references, answer in pairs]
    graded = grade_all([{"type": "exact_match"}, {"type": "token_f1"}], examples)

    for (references, answer), grades in zip(pairs, graded, strict=True):
        usable = list(filter(None, map(words, references)))
        assert grades["exact_match"]["score"] == (words(answer) in usable), (references, answer)
        assert grades["token_f1"]["score"] == pytest.approx(max(f1(words(answer), one) for one in usable))
