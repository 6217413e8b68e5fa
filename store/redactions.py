"""Which redaction a suite's runs are shown under."""

from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from ..schemas.privacy import Redaction
from ..schemas.tables.redactions import REDACTIONS
from .store import Store


def record_redaction(store: Store, suite: str, redaction: Redaction | None) -> None:
    """Only a change is written, so a suite that never redacts has no file."""
    settings, past = redaction and redaction.model_dump_json(), _past(store, suite)
    if settings != (past[-1]["settings"] if past else None):
        now = datetime.now(UTC)
        store.write_rows(REDACTIONS, [{"since": now, "settings": settings}], f"{now:%Y%m%d-%H%M%S-%f}", suite=suite)


def redactions_since(store: Store, suite: str | None, start: datetime | None = None) -> list[Redaction]:
    """Each that has been in force since then. So a new one covers older runs, and turning it off uncovers none."""
    past = _past(store, suite)
    ended = [row for row, successor in pairwise(past) if start and successor["since"] <= start]
    return [Redaction.model_validate_json(row["settings"]) for row in past if row["settings"] and row not in ended]


def _past(store: Store, suite: str | None) -> list[dict[str, Any]]:
    rows = store.read_rows(REDACTIONS, suite=suite) if suite else store.read_rows(REDACTIONS)
    return sorted(rows, key=lambda row: row["since"])
