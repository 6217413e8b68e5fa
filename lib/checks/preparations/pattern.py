"""The `regex` check: a pattern that is known to compile."""

import re
from contextlib import suppress

import duckdb

from ....schemas.checks import Regex
from ....schemas.errors import InputError
from ....schemas.suite import Suite
from ....store.engines import OFFLINE
from . import Preparation

_ANCHOR = re.compile(r"[$^]|\\[bBAz]")


def matches_empty_text(pattern: str, subject: str) -> bool:
    """Refuses a pattern that RE2 does not take. `subject` opens the message."""
    try:
        with duckdb.connect(config=OFFLINE | {"threads": 1}) as db:
            return db.execute("SELECT regexp_matches('', ?)", [pattern]).fetchall()[0][0]
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0].removeprefix("Invalid Input Error: ")
        raise InputError(
            f"{subject} is not valid ({cause}); write it for RE2, which has no look-around and no back-references"
        ) from error


def group_of(pattern: str, subject: str) -> int:
    """1 if the pattern has a group, else 0, which stands for the whole match."""
    matches_empty_text(pattern, subject)
    groups = 0
    with duckdb.connect(config=OFFLINE | {"threads": 1}) as db, suppress(duckdb.InvalidInputException):
        for number in (1, 2):
            db.execute("SELECT regexp_extract_all('', ?, ?)", [f"(?:{pattern})|", number]).fetchall()
            groups = number
    if groups > 1:
        raise InputError(f"{subject} has several groups; keep the one that holds the answer, and write others as (?:…)")
    return groups


def matches_any_text(pattern: str, subject: str) -> bool:
    """With no anchor, what matches the empty text matches at the start of every text."""
    return matches_empty_text(pattern, subject) and not _ANCHOR.search(pattern.replace("[^", "["))


class Pattern(Preparation):
    def __init__(self, check: Regex, suite: Suite) -> None:
        super().__init__(check, suite)
        self._matches_any = matches_any_text(check.pattern, f"The pattern of the check '{check.name}'")

    def why_it_cannot_fail(self) -> str | None:
        always = self.check.match == "anywhere" and self._matches_any
        return "its pattern matches any text" if always else None


PREPARATION = Pattern
