"""Saving and finding reviews of cases."""

from collections import defaultdict
from uuid import uuid4

from ..schemas.reviews import CaseReview
from ..schemas.tables.reviews import CASE_REVIEWS
from .catalog import all_views
from .relations import over
from .store import Store
from .traffic import attach_keys
from .workspace import Workspace


def record_review(store: Store, review: CaseReview) -> None:
    store.write_rows(CASE_REVIEWS, [review.model_dump()], uuid4().hex, suite=review.suite, run_id=review.run_id)


def read_reviews(space: Workspace, **partition: str) -> dict[tuple[str, str], list[CaseReview]]:
    """Those that count, by run and case, newest first."""
    reviews = defaultdict(list)
    if keys := space.store.keys(CASE_REVIEWS, **partition):
        attach_keys(space, "review_files", CASE_REVIEWS, keys)
        query = over(all_views()["case_reviews"].sql, stored_case_reviews="review_files")
        for row in space.db.sql(f"{query} ORDER BY reviewed_at DESC").to_arrow_table().to_pylist():
            reviews[row["run_id"], row["case_id"]].append(CaseReview.model_validate(row))
    return dict(reviews)


def disagree(reviews: list[CaseReview]) -> bool:
    """One who says that a label is wrong, and not how, has no quarrel with one who corrects it."""
    findings, corrections = {each.finding for each in reviews}, {each.correction for each in reviews} - {None}
    return len(findings) > 1 or len(corrections) > 1
