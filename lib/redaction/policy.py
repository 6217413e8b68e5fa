"""The policy file, and the key that user ids are hashed with."""

import hmac
import os
from pathlib import Path

from ...schemas.privacy import Policy
from ..readers.settings import read_settings

KEY_VARIABLE = "PASSLINE_USER_KEY"


def load_policy(location: str | Path | None) -> Policy:
    """The named file, else the one in `PASSLINE_POLICY`, else the policy that keeps no text."""
    if not (name := str(location or os.environ.get("PASSLINE_POLICY") or "")):
        return Policy()
    return read_settings(Policy, name, "a policy; write one such as 'keep_text_days: 30'")


class UserKey:
    """It is read where it is used, so that it is never a parameter of a flow or a task."""

    def __init__(self) -> None:
        self._key = os.fsencode(os.environ.get(KEY_VARIABLE, "").strip())
        self.id = hmac.digest(self._key, b"key id", "sha256").hex()[:8] if self._key else None

    def hash(self, user_id: str) -> str | None:
        # pandas writes 123 as 123.0 in a column with gaps, and erasure must find both.
        user_id = user_id[:-2] if user_id.endswith(".0") and user_id[:-2].isdigit() else user_id
        return hmac.digest(self._key, b"user:" + user_id.encode(), "sha256")[:16].hex() if self._key else None
