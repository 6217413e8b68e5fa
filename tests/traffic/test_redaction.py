import json

import pytest
from passline.lib.redaction.redactor import Redactor
from passline.schemas.privacy import Redaction

redactor = Redactor(Redaction(patterns={"order": r"ORD-\d+"}))


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Write to zoë.o'neil+x@mail.example.co.uk.", "Write to [EMAIL]."),
        ("ann%40example.com", "[EMAIL]"),
        ("Call +49 30 901820 or (415) 555-0132.", "Call [PHONE] or [PHONE]."),
        ("020 7946 0958, 555-123-4567, 4155550132, 415.555.0132", "[PHONE], [PHONE], [PHONE], [PHONE]"),
        ("+1\u00a0415\u00a0555\u00a00132", "[PHONE]"),
        ("card:378282246310005, 5555-5555-5555-4444", "card:[CARD], [CARD]"),
        ("Pay DE89 3704 0044 0532 0130 00 now or gb82west12345698765432", "Pay [BANK] now or [BANK]"),
        ("My account number is 12345678, sort code 20-00-00", "My account number is [BANK], sort code [BANK]"),
        ("From 203.0.113.7:8080 and 2001:db8::8a2e:370:7334.", "From [IP]:8080 and [IP]."),
        ("SSN 536-90-4399", "SSN [SSN]"),
        (f"Use sk-{'aB3' * 8} or AKIA{'A1' * 8}", "Use [KEY] or [KEY]"),
        ("api_key=abcd1234efgh and Bearer abcdefgh12345678", "api_key=[KEY] and Bearer [KEY]"),
        ("About ORD-17", "About [ORDER]"),
        (
            json.dumps({"a": "x\nann@example.com", "n": 4111111111111111}),
            json.dumps({"a": "x\n[EMAIL]", "n": "[CARD]"}),
        ),
    ],
)
def test_personal_details_are_replaced_by_their_kind(text, redacted):
    assert redactor.text(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Refunds take 14 days and cost $1,200.50, since 2026-12-01 10:30:15.",
        "Version 1.4.2, score 0.4111111111111111, std::vector, 12:30:45, the token is invalid",
        '{"refund_days":14,"ratio":0.8333333333}',
    ],
)
def test_ordinary_figures_stay(text):
    assert redactor.text(text) == text


def test_labels_stay_apart_and_versions_stay_whole():
    assert redactor.label("ann@example.com") != redactor.label("bob@example.com")
    assert redactor.version("1.2.3.4") == "1.2.3.4"
    assert redactor.text("I am ann-1, not ann-12", "ann-1") == "I am [USER], not ann-12"


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("4111 1111 1111 1111 12/27", "1111"),
        ("order 12 4111 1111 1111 1111 123", "1111"),
        ("415-555-0132 415-555-0133", "555"),
        ("On 2026-12-01 415 555 0132 rang", "555"),
        ("+44 20 7946 0958\n+44 20 7946 0959", "7946"),
        ("+14155550132 14155550133", "555"),
        ("415 555 0132 24 hours a day", "555"),
    ],
)
def test_a_number_beside_another_is_found(text, detail):
    assert detail not in redactor.text(text)


def test_a_named_secret_in_json_goes_beside_another_detail():
    text = '{"to": "ada@example.org", "password": "hunter2hunter2"}'
    assert Redactor(Redaction()).text(text) == '{"to": "[EMAIL]", "password": "[KEY]"}'
