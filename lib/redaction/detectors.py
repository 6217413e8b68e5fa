"""Where a text has personal details. A pattern finds candidates, and a library says which are real."""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from stdnum import iban, luhn
from stdnum.us import ssn

Spans = Iterator[tuple[int, int]]

_GAP = r"[\s.\-\u2010-\u2015\u200b]"
_EMAIL = re.compile(r"[\w.+'%=-]{1,64}(?:[@＠]|%40)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_CARD_RUN = re.compile(rf"\d(?:{_GAP}{{0,3}}\d){{12,}}")
_PHONE_RUN = re.compile(rf"[+＋(]{{0,2}}\d(?:(?:{_GAP}|[()/]){{0,3}}\d){{7,}}(?::\d\d)?")
_FRACTION = re.compile(r"\(*0\.\d+")
_IBAN = re.compile(r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}\d\d(?:[\s-]?[A-Za-z0-9]){11,30}))")
_ACCOUNT = re.compile(
    r"(?i)\b(?:account|acct|a/c|routing|aba|sort[ _-]?code|bsb)(?:[ _]?(?:number|num|no|nr))?(?:\W{1,4}is)?\W{0,4}"
    r"(\d(?:[ -]?\d){5,})"
)
_SSN = re.compile(r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])")
_IPV4 = re.compile(r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_IPV6 = re.compile(r"(?i)(?<![a-z0-9])(?=((?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{0,4})(?![a-z0-9]))")
_KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:sk|xox[a-z]|xapp|glpat|pypi|xai|pplx)-[\w-]{16,}
        | (?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|hf|npm|gsk)_\w{16,}
        | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | SG\.[\w-]{16,}\.[\w-]{16,}
        | eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*
    ) | -----BEGIN[A-Z ]{0,20}PRIVATE\ KEY-----(?s:.*?)(?:-----END[A-Z ]{0,20}PRIVATE\ KEY-----|\Z)""",
    re.VERBOSE,
)
_NAMED_SECRET = re.compile(
    r"""(?ix)(?:(?:api|access|secret)[ _-]?key|token|secret|password)(?:["']?\s{0,3}[:=]|\sis)\s{0,3}["']?
        ((?=[^\s"']{0,200}\d)[^\s"',;]{8,})
    | \b(?:bearer\s|authorization:\s?basic\s)([\w.~+/=-]{16,})
    | ://([^\s/:@]{1,100}:[^\s/@]{1,200})@"""
)


def emails(text: str) -> Spans:
    if "@" in text or "%40" in text or "＠" in text:
        yield from (match.span() for match in _EMAIL.finditer(text))


def keys(text: str) -> Spans:
    yield from (match.span() for match in _KEY.finditer(text))
    yield from (match.span(match.lastindex or 0) for match in _NAMED_SECRET.finditer(text))


def cards(text: str) -> Spans:
    for run in _CARD_RUN.finditer(text):
        if _FRACTION.fullmatch(run[0]):
            continue
        # An expiry date or an order number may stand right beside the card's.
        groups = list(re.finditer(r"\d+", run[0]))
        for index, first in enumerate(groups):
            digits = ""
            for last in groups[index : index + 19]:
                digits += "".join(str(int(digit)) for digit in last[0][:20])
                if len(digits) > 19:
                    break
                if len(digits) >= 13 and digits[0] in "23456" and luhn.is_valid(digits):
                    yield run.start() + first.start(), run.start() + last.end()


def bank_accounts(text: str) -> Spans:
    for match in _IBAN.finditer(text):
        # The candidate may run on into the next words.
        for word in re.finditer(r"[A-Za-z0-9]+", match[1]):
            if word.end() >= 15 and iban.is_valid(re.sub(r"\s", "", match[1][: word.end()]), check_country=False):
                yield match.start(), match.start() + word.end()
    yield from (match.span(1) for match in _ACCOUNT.finditer(text))


def social_security_numbers(text: str) -> Spans:
    yield from (match.span() for match in _SSN.finditer(text) if ssn.is_valid(match[0]))


def ip_addresses(text: str) -> Spans:
    candidates = [match.span() for match in _IPV4.finditer(text)]
    if text.count(":") > 1:
        candidates += [match.span(1) for match in _IPV6.finditer(text) if re.search(r"\d", match[1])]
    for start, end in candidates:
        with suppress(ValueError):
            ipaddress.ip_address(re.sub(r"(?<!:):\Z", "", text[start:end]))
            yield start, end


def phones(text: str, regions: Sequence[str]) -> Spans:
    for run in _PHONE_RUN.finditer(text):
        if _FRACTION.fullmatch(run[0]) or (run[0].isdigit() and len(run[0]) > 15):
            continue
        written = re.sub(r"[\s\u200b]", " ", run[0])
        for start, end in [*_phones_in(written, regions)] or _phones_among_numbers(written, regions):
            yield run.start() + start, run.start() + end


def _phones_in(run: str, regions: Sequence[str]) -> Spans:
    from phonenumbers import Leniency, PhoneNumberMatcher, is_valid_number  # slow to import

    for region in regions:
        for match in PhoneNumberMatcher(run, region, Leniency.POSSIBLE):
            # A mistyped or newly issued number still looks like one; bare digits and decimals have to be valid.
            written = match.raw_string
            looks_like_one = sum(map(str.isdigit, written)) >= 9 and not re.fullmatch(
                r"[\d.]+|\d{4}-\d\d-\d\d.*", written
            )
            if looks_like_one or (is_valid_number(match.number) and written.count(".") != 1):
                yield match.start, match.end


def _phones_among_numbers(run: str, regions: Sequence[str]) -> Spans:
    """The library passes over a number that another follows after a space."""
    from phonenumbers import NumberParseException, is_valid_number, parse

    words = list(re.finditer(r"\S+", run))
    for index, first in enumerate(words if len(words) > 1 else ()):
        for last, region in product(words[index : index + 6], regions):
            written = run[first.start() : last.end()]
            with suppress(NumberParseException):
                if 10 <= sum(map(str.isdigit, written)) <= 15 and is_valid_number(parse(written, region)):
                    yield first.start(), last.end()
