"""`number`, and `output.extract`."""

import pytest
from passline.schemas.errors import InputError

from support.grading import assert_outcomes, grade_all, notes_on

NUMBER = {"type": "number"}
RIGHT = {
    18: ["18", "So 9 * 2 = **$18**.", "A: 18.00", "１８", "١٨", "၁၈", "答案是18个", "18 m²", "18 m^2",
         "18 (by GPT-4)", "It is 18, not 20.",
         r"\boxed{18}", "18%", "18 [2]", "18 or 18.0", "36/2", "Step 1: 3 items - $18",
         "1.8e1", r"3\times6\approx18", "So...18",
         "1 + 2 = 3. " * 30 + "So 18", "18" + " and so on" * 30, {"answer": 18}, {"answer": "18", "steps": 3}],
    -5: ["-5", "It is −5 °C", "–5", "-$5", "$-5", "negative 5", r"\boxed{-5}", "x=-5"],
    64000: ["64,000", "64 000", r"\boxed{64{,}000}", r"64\,000", "64k", "64 thousand",
            "6.4万", r"6.4 \times 10^{4}", "6.4×10⁴", "64'000"],
    1234.56: ["1.234,56 €", "$1,234.56", "1 234,56", "1234,56"],
    1.5: ["1.5", "1,5", "1½", "1 1/2", "3/2", r"\frac{3}{2}", r"1\frac{1}{2}", "1.50"],
    0.125: ["0,125", ".125", "1/8"],
    1100000: ["1.1 million", "$1.1M", "11,00,000", "1.100.000"],
    10**20 + 1: ["100000000000000000001", "100,000,000,000,000,000,001"],
}  # fmt: skip
WRONG = {
    18: ["", "eighteen", "180", "1.8", "-18", "118", "B18", "18 million", "4:18", "2^18", "√18",
         "18π", "x/18", r"\frac{\pi}{18}", "1.2.18",
         "17 or 18", "17 days or maybe 18 days", "$17 to $18", "17-18", "between 17 and 18",
         "**17** or **18**", "17, 18", "[17, 18]",
         "20, not 18", "It isn't 18", "18 at first, so 20", "<think>18</think>I do not know",
         "20 [18]", "17或18", "17? Maybe 18.",
         {"answer": "Perhaps 18?", "abstain": True}, {"answer": [17, 18]}, {"answer": "none", "steps": 18}],
    -5: ["5", "3-5", "- 5"],
    5: ["-5", "minus 5", "0.5", ".5", "It is **not** 5", "It cannot be 5", "x ≠ 5", "**5** million", "-**5**", "$5M", "5 Mio. €",
        r"\$5 \text{ million}", "5 and a half", "±5", "-USD 5", "x = 4 or x = 5", "4 through 5", "2**5", r"\frac15"],
    1.5: ["15"],
    64: [r"64{,}000", r"64\,000"],
    10**20 + 1: ["100000000000000000000"],
}  # fmt: skip


def test_a_number_is_read_as_people_write_it_and_a_hedge_fails():
    rows = [
        ({"expected": number}, text, outcome)
        for table, outcome in ((RIGHT, "pass"), (WRONG, "fail"))
        for number, texts in table.items()
        for text in texts
    ]
    assert_outcomes(NUMBER, rows)


def test_the_right_number_comes_from_expected_else_answers():
    assert_outcomes(
        NUMBER,
        [
            ({"expected": "1,000"}, "1000", "pass"),
            ({"expected": 0, "answers": ["1"]}, "1", "fail", "gives 1, not 0"),
            ({"answers": ["2 * 3 = 6\n#### 6"]}, "6", "pass"),
            ({"answers": ["2 * 3 = 6\n#### 6"]}, "2", "fail"),
            ({"answers": ["1", "2"]}, "2", "pass"),
            ({"expected": {"other": 1}, "answers": [2]}, "2", "pass"),
            ({"answers": []}, "There is none.", "pass"),
            ({"answers": []}, "4", "fail"),
            ({"answers": ["Paris"]}, "Paris", "error", "Paris"),
            ({"answers": ["3 or 4"]}, "4", "error"),
            ({"expected": True}, "1", "error"),
            ({"expected": {"value": 2}}, "9", "error", "an object"),
            ({}, "4", "not_applicable"),
            ({"expected": 4}, None, "skipped"),
        ],
    )
    assert_outcomes(NUMBER, [({"expected": {"total": 4}}, "5", "error", "`expected`")])
    assert_outcomes(
        NUMBER | {"path": "$.total"},
        [
            ({"expected": {"total": 4}}, {"total": "$4"}, "pass"),
            ({"expected": 4}, {"total": 5, "answer": "4"}, "fail"),
            ({"expected": None}, {"total": None}, "pass"),
            ({"expected": None}, {"sum": 1}, "fail", "nothing at $.total"),
        ],
    )


def test_take_and_the_tolerances():
    settings = {
        "first": {"take": "first"},
        "only": {"take": "only"},
        "near": {"tolerance": 0.1},
        "share": {"relative_tolerance": 0.2},
    }
    passing = {
        "1, since 3 - 2": {"first"},
        "1 or 2": set(),
        "1. Yes, 1.0": set(settings),
        "1.1": {"near", "share"},
        "0.8": {"share"},
        "1.21": set(),
    }
    graded = grade_all(
        [NUMBER | own | {"name": name} for name, own in settings.items()], [({"expected": 1}, text) for text in passing]
    )
    assert [{name for name in settings if grades[name]["outcome"] == "pass"} for grades in graded] == list(
        passing.values()
    )


def test_extract_gives_the_answer_to_the_checks_that_compare_and_hides_nothing_from_the_others():
    checks = [{"type": kind} for kind in ("number", "equals", "exact_match", "forbidden_claims", "abstention")]
    checks += [{"type": "regex", "pattern": "secret", "match": "never"}]
    labels = {"expected": 18, "answers": ["18"], "forbidden_claims": ["secret"]}
    comparing = {"number", "equals", "exact_match"}
    failing = {
        "The answer is 20. No: the answer is 18 (3 steps).": set(),
        "The answer is 18. No: the answer is 20.": comparing,
        "It is a secret. The answer is 18.": {"forbidden_claims", "regex"},
        "18": comparing,
        "The answer is 18 or 20.": {"number"},
        "<think>The answer is 18</think> No idea.": comparing,
        "No idea. <think>The answer is 18</think>": comparing,
        '{"answer": "The answer is 18"}': set(),
    }
    graded = grade_all(
        checks,
        [(labels, text) for text in failing],
        output={"extract": {"pattern": r"answer is (\d+)", "take": "last"}},
    )
    assert [{name for name, grade in grades.items() if grade["outcome"] != "pass"} for grades in graded] == list(
        failing.values()
    )
    assert all("no match for output.extract" in graded[3][name]["reason"] for name in comparing)


def test_an_answer_that_extract_misses_is_no_abstention():
    assert_outcomes(
        {"type": "exact_match"},
        [
            ({"answers": []}, "Paris, surely.", "fail"),
            ({"answers": []}, "I do not know.", "pass"),
            ({"answers": ["x"]}, "A: x\nA: y", "pass"),
        ],
        output={"extract": "A: (.*)", "phrases": {"abstain": "do not know"}},
    )


def test_extract_finds_json_in_prose():
    assert_outcomes(
        {"type": "fields"},
        [
            ({"expected": {"a": 1}}, 'Here: {"a": 1} Done.', "pass"),
            ({"expected": {"a": 1}}, 'Here: {"a": 1, "a": 2}', "fail"),
            ({"expected": {"a": 1}}, {"a": 1}, "pass"),
        ],
        output={"extract": r"\{.*\}"},
    )


def test_an_extract_that_cannot_work_is_refused_or_noted():
    for pattern, cause in (("(a)(b)", "several groups"), ("(?<=a)b", "not valid")):
        with pytest.raises(InputError, match=cause):
            notes_on([NUMBER], [], output={"extract": pattern})
    assert "output.extract has no effect" in notes_on([{"type": "abstention"}], [({}, "a")], output={"extract": "a"})[0]


def test_a_number_that_extract_cuts_short_fails():
    cut = ["14.5", "14,000", "14 million", "14/3", "-14", "0.14"]
    table = [({"expected": 14}, f"Answer: {text}", "fail", "takes only") for text in cut]
    table += [
        ({"expected": 14}, text, "pass") for text in ("Answer: 14.", "Answer: $14.00, or so", "Answer-14 in 3 steps")
    ]
    assert_outcomes(NUMBER, table, output={"extract": r"Answer.*?(14)"})
    assert_outcomes(NUMBER, [({"expected": 7}, "7/10", "pass")], output={"extract": r"(\d+)/10"})
