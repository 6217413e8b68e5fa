"""Production events whose text was kept, for finding the failures among them."""

from datetime import UTC, datetime, timedelta
from typing import Any

from ...schemas.privacy import Policy
from ...schemas.tables.traffic import DRAFTS
from ...store.traffic import attach_events, attach_keys, attach_text
from ...store.workspace import Workspace
from ..redaction.redactor import Redactor

Row = dict[str, Any]

SELECTIONS = {
    "failed": ("Failed or not completed", "status <> 'ok' OR NOT completed"),
    "feedback": ("With feedback", "feedback NOT NULL"),
    "drafts": ("Drafts", "reason NOT NULL"),
    "all": ("All", "true"),
}


class Kept:
    """Newest first. The policy of today applies, though the text was stored under that of its day."""

    def __init__(self, space: Workspace, policy: Policy) -> None:
        self._space, self._redactor, days = space, Redactor(policy.redact), policy.keep_text_days
        attach_text(space, "texts")
        attach_events(space, "events")
        attach_keys(space, "drafts", DRAFTS, space.store.keys(DRAFTS))
        space.run(
            """
            CREATE TEMP TABLE kept AS
            SELECT row_number() OVER (ORDER BY timestamp DESC, id) AS place, id, strftime(timestamp, '%Y-%m-%d %H:%M') AS at,
                   app_version, category, status, completed, feedback, texts.expires_on, reason, confirmed_by
            FROM texts JOIN events USING (id) LEFT JOIN drafts USING (id) WHERE question NOT NULL AND texts.day > $last_gone
            """,
            last_gone=(datetime.now(UTC).date() - timedelta(days)).isoformat() if days else "",
        )

    def counts(self) -> dict[str, int]:
        counting = ", ".join(
            f'count(*) FILTER ({condition}) AS "{name}"' for name, (_, condition) in SELECTIONS.items()
        )
        return self._space.rows(f"SELECT {counting} FROM kept")[0]

    def page(self, selection: str, size: int, number: int) -> list[Row]:
        chosen = f"FROM kept WHERE {SELECTIONS[selection][1]} ORDER BY place LIMIT $size OFFSET $offset"
        return self._with_text(chosen, size=size, offset=size * (number - 1))

    def find(self, id: str, selection: str) -> Row | None:
        """With the `previous` and `next` ids of the selection."""
        if not (found := self._with_text("FROM kept WHERE id = $id", id=id)):
            return None
        query = f"""
            SELECT arg_max(id, place) FILTER (place < $place) AS previous, arg_min(id, place) FILTER (place > $place) AS next
            FROM kept WHERE {SELECTIONS[selection][1]}
        """
        return found[0] | self._space.rows(query, place=found[0]["place"])[0]

    def _with_text(self, chosen: str, **values: Any) -> list[Row]:
        query = (
            f"SELECT chosen.*, question, context, answer FROM ({chosen}) AS chosen JOIN texts USING (id) ORDER BY place"
        )
        texts = "question", "context", "answer", "reason"
        return [
            row | {name: self._redactor.value(row[name]) for name in texts} for row in self._space.rows(query, **values)
        ]
