"""What `traffic ingest` reports."""

from typing import Literal

from pydantic import BaseModel

MAX_LISTED_REJECTIONS = 1000


class Rejection(BaseModel):
    """Never holds a value of the row."""

    place: str
    reason: str


class Ingest(BaseModel):
    format: Literal[1] = 1
    files: int = 0
    unchanged_files: int = 0
    """Further files that were passed over, since an earlier ingest has read them."""
    accepted: int = 0
    """Events that are new to the store."""
    duplicates: int = 0
    rejected: int = 0
    erased: int = 0
    """Events that were left out because their user has been erased."""
    expired: int = 0
    """Events that were left out because retention has removed their day."""
    texts_kept: int = 0
    reasons: dict[str, int] = {}
    rejections: list[Rejection] = []
    """The first 1,000."""
    notes: list[str] = []

    def reject(self, place: str, reason: str) -> None:
        self.rejected += 1
        self.reasons[reason] = self.reasons.get(reason, 0) + 1
        if len(self.rejections) < MAX_LISTED_REJECTIONS:
            self.rejections.append(Rejection(place=place, reason=reason))

    @property
    def has_readable_rows(self) -> bool:
        return any((self.accepted, self.duplicates, self.erased, self.expired, self.unchanged_files))

    @property
    def is_all_rejected(self) -> bool:
        return self.rejected > 0 and not self.has_readable_rows
