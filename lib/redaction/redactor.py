"""Replacing personal details by the name of their kind."""

import hashlib
import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ...schemas.privacy import Redaction
from . import detectors

_Detector = Callable[[str], detectors.Spans]
_MIN_USER_ID = 4
_RANDOM_ID = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Spares nearly every id the detectors.
_MAY_HOLD_DETAILS = re.compile(r"[@＠%:=+]|\d\.\d{1,3}\.\d|\d(?:[\W_]{0,3}\d){8}|[A-Za-z]{2}\d\d\w{11}|.{20}")


class Redactor:
    def __init__(self, settings: Redaction) -> None:
        self._own = [(name.upper(), _matches_of(pattern)) for name, pattern in settings.patterns.items()]
        self._not_numeric = [*self._own, ("KEY", detectors.keys), ("EMAIL", detectors.emails)]
        self._all = [
            *self._not_numeric,
            ("BANK", detectors.bank_accounts),
            ("CARD", detectors.cards),
            ("IP", detectors.ip_addresses),
            ("SSN", detectors.social_security_numbers),
            ("PHONE", partial(detectors.phones, regions=settings.phone_regions)),
        ]

    def text(self, text: str, user_id: str | None = None) -> str:
        """Text that is JSON stays JSON, and its escapes hide nothing."""
        if text.lstrip().startswith(("{", "[")):
            try:
                parsed = json.loads(text)
                redacted = self.value(parsed, user_id)
            except (ValueError, RecursionError):
                return self._plain(text, user_id)
            if redacted != parsed:
                return json.dumps(redacted, ensure_ascii=False).encode(errors="replace").decode()
        return self._plain(text, user_id)

    def value(self, value: Any, user_id: str | None = None) -> Any:
        """Any JSON value."""
        if isinstance(value, dict):
            return {
                self.label(key, user_id): self.value(_unless_secret(key, item), user_id) for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.value(item, user_id) for item in value]
        if isinstance(value, str):
            return self.text(value, user_id)
        if type(value) is int and (redacted := self._plain(str(value), user_id)) != str(value):
            return redacted
        return value

    def label(self, label: str, user_id: str | None = None) -> str:
        """Like `text`, but two different labels stay different."""
        return _marked(label, self._plain(label, user_id)) if self.finds_details(label, user_id) else label

    def version(self, version: str) -> str:
        """A version such as 1.2.3.4 or 2026120101 is no address and no phone number."""
        return _marked(version, _replaced(version, self._not_numeric))

    def finds_details(self, id: str, user_id: str | None = None) -> bool:
        if user_id and user_id in id and any(any(detect(id)) for _, detect in _user(user_id)):
            return True
        if _MAY_HOLD_DETAILS.search(id) and not _RANDOM_ID.fullmatch(id):
            return self._plain(id) != id
        return bool(self._own) and _replaced(id, self._own) != id

    def _plain(self, text: str, user_id: str | None = None) -> str:
        return _replaced(text, self._all + _user(user_id) if user_id and user_id in text else self._all)


def _unless_secret(name: Any, item: Any) -> Any:
    """Only its name tells that a password is one."""
    if not isinstance(item, str):
        return item
    before = f"{name}: "
    ends = [end for start, end in detectors.keys(before + item) if start == len(before)]
    return f"[KEY]{item[max(ends) - len(before) :]}" if ends else item


def _matches_of(pattern: str) -> _Detector:
    compiled = re.compile(pattern)
    return lambda text: (match.span() for match in compiled.finditer(text) if match[0])


def _user(user_id: str) -> list[tuple[str, _Detector]]:
    def detect(text: str) -> detectors.Spans:
        start = -1
        while (start := text.find(user_id, start + 1)) >= 0:
            end = start + len(user_id)
            if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
                yield start, end

    return [("USER", detect)] if len(user_id) >= _MIN_USER_ID else []


def _marked(label: str, redacted: str) -> str:
    return label if redacted == label else f"{redacted}#{hashlib.sha256(label.encode()).hexdigest()[:8]}"


def _replaced(text: str, kinds: list[tuple[str, _Detector]]) -> str:
    """Every kind looks at the original, and finds that overlap go together, so that no half of one is left."""
    found = [(start, rank, end, kind) for rank, (kind, detect) in enumerate(kinds) for start, end in detect(text)]
    parts, done = [], 0
    for start, _, end, kind in sorted(found):
        if start >= done:
            parts += [text[done:start], f"[{kind}]"]
        done = max(done, end)
    return "".join([*parts, text[done:]])
