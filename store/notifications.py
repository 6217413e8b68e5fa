"""Who has been told what, and how a suite's runs last ended."""

import json
from io import BytesIO
from urllib.parse import quote

from ..schemas.notifications import Audience, Recipient
from ..schemas.values import digest
from .store import Store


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
    lasts = [json.loads(content) for key in last_keys if (content := store.backend.read(key))]
    trouble = next((last for last in lasts if last[1] != "pass"), None)
    if store.backend.create(own_key := _key(audience, f"{news}/after.json"), BytesIO(json.dumps(trouble).encode())):
        for key in last_keys:
            store.publish(key, json.dumps([system, outcome]))
    else:
        trouble = json.loads(store.backend.read(own_key) or "null")
    return trouble and tuple(trouble)
