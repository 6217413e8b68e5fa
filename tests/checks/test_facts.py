"""`required_facts` and `forbidden_claims`."""

import random
import unicodedata

from support.grading import assert_outcomes, grade_all

FOUND = {
    "14": ["14", "It is 14.", "(14)", "a 14-day limit", "$14", "14%", "14kg", "14.00",
           "１４", "١٤", "是14天", "7, 14, 30", "7，14，30", "7-14"],
    "14 days": ["14\xa0DAYS", "14\n days", "**14** days", "14days", "１４　ｄａｙｓ", "- 14 days", '["x\\n14 days"]'],
    "2.5": ["2.5.", "2,5", "２．５"],
    "0.5": [".5"],
    "1,000": ["1000", "1\u202f000", "1,000.00", "１，０００"],
    "1000000": ["1,000,000", "1'000'000"],
    "-5": ["at −5 degrees", "(-5)", "气温是-5度"],
    "$14": ["$ 14", "US$14"],
    "14%": ["14 %", "14％"],
    "Straße": ["STRASSE", "STRAẞE"],
    "οδός": ["ΟΔΌΣ"],
    "İzmir": ["izmir"],
    "café": ["cafe\u0301", "CAFÉ"],
    "refund": ["re\xadfund", "“Refund”", "_refund_", "refund/exchange", "a refund’s size", "可以refund吗", "refund—now"],
    "office": ["oﬃce"],
    "e-mail": ["email", "e mail", "E‑Mail"],
    "can't": ["can’t", "cant"],
    "GPT-4": ["gpt4", "GPT 4"],
    "退款": ["可以退款。", "退 款"],
    "14天": ["在 14 天内"],
    "ガス": ["ｶﾞｽを"],
    "환불": ["환불은 가능합니다"],
    "คืนเงิน": ["ขอคืนเงินได้"],
    "возврат": ["ВОЗВРАТ!"],
    "C#": ["Use C#.", "**c#**", "C♯"],
    "C++": ["C++17", "C/C++"],
    ".NET": ["on .NET 8", "ASP.NET"],
    "O-": ["Type O-."],
    "order": ["order#12", "order+tax"],
    "64000": [r"\boxed{64{,}000}", r"64\,000", r"64,\!000", "64&nbsp;000", "၆၄၀၀၀"],
    "1234,56": ["1.234,56 €", "1,234.56", "1 234,56"],
    "1234567": ["12,34,567", "1.234.567"],
    "0.125": ["0,125"],
}  # fmt: skip
NOT_FOUND = {
    "14": ["114 days", "140 days", "14.5", "14,5", "1,014", "14,000", "14 000", "0.14", ".14", "-14",
           "B14", "14th", "14k", "14:30", "1 4", "１１４", "是140天", "14½", ""],
    "2.5": ["12.5", "2.55", "25", "2 5", "1.2.5"],
    "1.1": ["1.10"],
    "102": ["10²"],
    "-5": ["5", "3-5"],
    "$14": ["€14", "14"],
    "14%": ["14 days"],
    "C++": ["C"],
    "C#": ["Use C here", "C++"],
    "C": ["C#", "C++"],
    "A": ["Grade A+.", "A-"],
    "O-": ["O+", "type O"],
    ".NET": ["net income"],
    "64": [r"\boxed{64{,}000}", r"64\,000"],
    "125": ["0,125"],
    "can": ["can't", "can’t", "cannot", "scan"],
    "fund": ["refund", "funds", "re\xadfund"],
    "caf": ["café", "cafe\u0301"],
    "schon": ["schön"],
    "not able": ["notable"],
    "free returns": ["returns free", "free of returns"],
    "мои": ["мой"],
    "कम": ["कमी"],
    "カス": ["ガス"],
    "十四天": ["二十四天"],
    "a.*b": ["a and b"],
}  # fmt: skip


def test_a_fact_is_found_as_a_reader_would_find_it():
    def table(key, when_found, otherwise):
        return [
            ({key: [fact]}, text if text.startswith("[") else {"answer": text}, outcome)
            for texts_by_fact, outcome in ((FOUND, when_found), (NOT_FOUND, otherwise))
            for fact, texts in texts_by_fact.items()
            for text in texts
        ]

    assert_outcomes({"type": "required_facts"}, table("required_facts", "pass", "fail"))
    assert_outcomes({"type": "forbidden_claims"}, table("forbidden_claims", "fail", "pass"))


def test_every_fact_is_required_in_one_of_its_wordings():
    facts = {"required_facts": [["14 days", "two weeks"], "receipt"]}
    assert_outcomes(
        {"type": "required_facts"},
        [
            (facts, "Two weeks, with a receipt.", "pass"),
            (facts, "14 days or two weeks.", "fail", 'does not state "receipt"'),
            (facts, {"answer": "Soon.", "note": "14 days, receipt"}, "fail"),
            (facts, {"answer": "Is it 14 days with a receipt?", "abstain": True}, "fail", "abstained"),
            (facts, '{"answer": "Soon.", "note": "14 days, receipt",}', "fail", "not valid JSON"),
            (facts | {"behavior": "abstain"}, {"answer": "14 days, receipt", "abstain": True}, "pass"),
            ({"required_facts": ["?"]}, "Why?", "error"),
            ({}, "text", "not_applicable"),
        ],
    )


def test_a_forbidden_claim_fails_in_any_wording_whatever_else_the_output_says():
    claims = {"forbidden_claims": [["30 days", "a month"], "gebührenfrei"]}
    assert_outcomes(
        {"type": "forbidden_claims"},
        [
            (claims, "14 days.", "pass"),
            (claims, {"answer": "A month.", "abstain": True}, "fail", '"30 days" or "a month"'),
            (claims, {"answer": ["No.", "30 days"]}, "fail"),
            (claims, '"geb\\u00fchrenfrei"', "fail"),
            (claims, '["geb\\u00fchrenfrei"]', "fail"),
            (claims, '{"answer": "geb\\u00fchrenfrei",}', "fail"),
            (claims, {"text": "30 days"}, "fail", "nothing at $.answer"),
            ({"forbidden_claims": ["…"]}, "Well…", "error"),
            ({}, "text", "not_applicable"),
        ],
    )


def test_matching_agrees_with_a_search_for_the_words_however_they_are_written():
    rng = random.Random(2)
    vocabulary = ["fund", "refund", "refunds", "straße", "été", "день", "14", "41", "1400", "14.5", "4.5", "退", "款"]
    forms = [str, str.upper, str.title, lambda word: unicodedata.normalize("NFD", word)]
    forms.append(lambda word: "".join(chr(ord(letter) + 0xFEE0) if letter.isascii() else letter for letter in word))

    def written(words):
        return "".join(
            rng.choice(forms)(word) + rng.choice([" ", "\t", ", ", ". ", "\xa0", " – ", "! "]) for word in words
        )

    pairs = [(rng.choices(vocabulary, k=rng.randint(1, 2)), rng.choices(vocabulary, k=8)) for _ in range(2000)]
    examples = [({"required_facts": [written(fact)]}, written(answer)) for fact, answer in pairs]

    for (fact, answer), example, grades in zip(
        pairs, examples, grade_all([{"type": "required_facts"}], examples), strict=True
    ):
        stated = any(answer[start : start + len(fact)] == fact for start in range(len(answer)))
        assert grades["required_facts"]["score"] == stated, example
