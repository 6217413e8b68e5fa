"""A row as it came, turned into the little that may be stored."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from ...schemas.privacy import Policy
from ...schemas.tables.traffic import EVENTS, TRAFFIC_TEXT
from ...store.traffic_log import HASHED, id_hash
from ..redaction.policy import UserKey
from ..redaction.redactor import Redactor
from . import values
from .values import Unfit

TEXT_FIELDS = ("question", "context", "answer")
FIELDS = (
    *(name for name in EVENTS.arrow_schema.names if name not in ("user_hash", "ingest_id")),
    "user_id",
    *TEXT_FIELDS,
)
STAGED = pa.schema(
    [
        *(field for field in EVENTS.arrow_schema if field.name != "ingest_id"),
        *(field for field in TRAFFIC_TEXT.arrow_schema if field.name in TEXT_FIELDS),
        ("expires_on", pa.date32()),
        ("text_hash", pa.int64()),
        ("was_rejected", pa.bool_()),
        ("position", pa.int64()),
    ]
)

_RATING = re.compile(r"(?i)[-+]?\d{1,3}([./]\d{1,6})?( stars?)?|((thumbs?|not|very) )?[^\s\d]{1,24}")
_MAX_IGNORED = 20


class Rejected(ValueError):
    """Why a row is no event, without any of its values."""


class EventMaker:
    def __init__(self, policy: Policy, zone: ZoneInfo | None, defaults: dict[str, str]) -> None:
        self.redactor, self.key = Redactor(policy.redact), UserKey()
        self.text_days, self.defaults = policy.keep_text_days, defaults
        self.ignored: set[str] = set()
        self.had_user_ids = False
        self._today = datetime.now(UTC).date()
        version = _cleaned_label(self.redactor.version)
        self._feedback = lru_cache(4096)(self._rating)
        self._readers: dict[str, Callable[[Any], Any]] = {
            **dict.fromkeys(("id", "user_id"), values.label),
            **dict.fromkeys(("app_version", "prompt_version", "model", "index_version"), version),
            **dict.fromkeys(("input_tokens", "output_tokens", "retries"), values.whole_number),
            **dict.fromkeys(("latency_ms", "cost"), values.number),
            **dict.fromkeys(("completed", "consent"), values.flag),
            "timestamp": partial(values.timestamp, zone=zone),
            "category": _cleaned_label(self.redactor.text),
            "status": values.status,
            "feedback": lambda value: self._feedback(values.text(value).strip()),
        }

    def event(self, row: dict[str, Any], user_hash: str | None = None) -> dict[str, Any]:
        event = self._fields(row)
        for name, default in self.defaults.items():
            event[name] = event.get(name) or self._readers[name](default)
        for name in ("id", "timestamp", "app_version"):
            if event.get(name) is None:
                raise Rejected(f"{name} is missing")
        if user_id := event.pop("user_id", None):
            user_hash = self.hash_user(user_id)
            if user_id in (event.get("category") or ""):
                event["category"] = self.redactor.text(event["category"], user_id)
            if user_id in (event.get("feedback") or ""):
                event["feedback"] = self.redactor.text(event["feedback"], user_id)
        event["user_hash"] = user_hash
        if self.redactor.finds_details(event["id"], user_id):
            event["id"] = HASHED + id_hash(event["id"])
        question, answer = row.get("question"), row.get("answer")
        if isinstance(question, str):
            # Only to tell two rows of one ingest apart; it is not stored.
            event["text_hash"] = hash((question, answer if isinstance(answer, str) else None))
        if self.text_days and event.get("consent"):
            # A clock that runs ahead must not lengthen the period.
            expires_on = min(event["timestamp"].date(), self._today) + timedelta(days=self.text_days)
            if expires_on > self._today and (text := self.redacted_text(row, user_id)):
                event |= {"context": [], **text, "expires_on": expires_on}
        return event

    def hash_user(self, user_id: str) -> str | None:
        self.had_user_ids = True
        return self.key.hash(user_id)

    def redacted_text(self, row: dict[str, Any], user_id: str | None) -> dict[str, Any]:
        redact = partial(self.redactor.text, user_id=user_id)
        text: dict[str, Any] = {
            name: redact(values.text(row[name])) for name in ("question", "answer") if row.get(name) is not None
        }
        if row.get("context"):
            text["context"] = [
                {"id": self.redactor.label(passage["id"], user_id), "text": redact(passage["text"])}
                for passage in values.passages(row["context"])
            ]
        return text

    def _fields(self, row: dict[str, Any]) -> dict[str, Any]:
        event = {}
        for name, value in row.items():
            if value is None:
                continue
            if read := self._readers.get(name):
                try:
                    event[name] = read(value)
                except Unfit as error:
                    raise Rejected(f"{name} {error}") from None
                except UnicodeEncodeError:
                    raise Rejected(f"{name} holds half of a \\u surrogate pair, which is not a character") from None
            elif name not in TEXT_FIELDS and len(self.ignored) < _MAX_IGNORED:
                self.ignored.add(name)
        return event

    def _rating(self, text: str) -> str | None:
        """Free text is not a measure, and may say anything about anyone."""
        if not text:
            return None
        return text if _RATING.fullmatch(text) and self.redactor.text(text) == text else "comment"


def _cleaned_label(clean: Callable[[str], str]) -> Callable[[Any], str | None]:
    remembered = lru_cache(4096)(clean)
    return lambda value: (text := values.label(value)) and remembered(text)
