"""Who has been told what, and how a suite's runs last ended."""

import json
from contextlib import suppress
from io import BytesIO
from typing import Literal
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from ..schemas.notifications import Audience, Recipient
from ..schemas.values import digest
from .store import Store

_ENDING = TypeAdapter(tuple[str, Literal["pass", "fail", "inconclusive", "error"]] | None)


def _key(audience: Audience, name: str) -> str:
    return f"notified/{audience.kind}/{quote(audience.name, safe='')}/{name}"


def was_told(store: Store, audience: Audience, news: str, recipient: Recipient) -> bool:
    return store.backend.read(_key(audience, f"{news}/{recipient.id}")) is not None


def mark_told(store: Store, audience: Audience, news: str, recipient: Recipient) -> None:
    store.backend.create(_key(audience, f"{news}/{recipient.id}"), BytesIO())


def record_ending(store: Store, audience: Audience, news: str, system: str, outcome: str) -> tuple[str, str] | None:
    """The system and the outcome, if the last run of this system, or else of the suite, did not pass.

    The same news gets the same answer, and counts only the first time.
    """
    last_keys = [_key(audience, f"last-{digest(system)}.json"), _key(audience, "last.json")]
    trouble = next((last for key in last_keys if (last := _ending(store, key)) and last[1] != "pass"), None)
    if store.backend.create(own_key := _key(audience, f"{news}/after.json"), BytesIO(json.dumps(trouble).encode())):
        for key in last_keys:
            store.publish(key, json.dumps([system, outcome]))
    else:
        trouble = _ending(store, own_key)
    return trouble


def _ending(store: Store, key: str) -> tuple[str, str] | None:
    """A damaged record costs at most the word "recovered", and the next run replaces it."""
    with suppress(ValidationError):
        return _ENDING.validate_json(store.backend.read(key) or "null")
    return None
