"""The answers that were picked for labelling, with the labels that they have so far."""

from collections import defaultdict
from typing import Any

from ...schemas.tables.judges import REVIEW_ITEMS
from ...store.store import Store
from ...store.traffic import attach_keys
from ...store.workspace import Workspace
from ..judges.verdicts import reviewers_labels

Row = dict[str, Any]


def list_sheets(store: Store, suite: str) -> list[Row]:
    with Workspace(store) as space:
        attach_keys(space, "items", REVIEW_ITEMS, store.keys(REVIEW_ITEMS))
        return space.rows(
            """
            SELECT review_id, run_id, count(*) AS items, list(DISTINCT check_name ORDER BY check_name) AS checks
            FROM items WHERE suite = $suite GROUP BY ALL ORDER BY run_id DESC, review_id
            """,
            suite=suite,
        )


def read_sheet(store: Store, review_id: str) -> list[Row]:
    """Its items in order, each with the newest `labels` of its reviewers, from whichever sheet."""
    items = store.read_rows(REVIEW_ITEMS, review_id=review_id)
    labels: dict[tuple[str, str], list[Row]] = defaultdict(list)
    with Workspace(store) as space:
        for rubric in {item["rubric_version"] for item in items}:
            latest = reviewers_labels(space, rubric).latest
            for row in space.rows(f"SELECT input_hash, reviewer, label, note FROM {latest} ORDER BY reviewer"):
                labels[rubric, row["input_hash"]].append(row)
    items.sort(key=lambda item: int(item["item"].rpartition("-")[2]))
    return [item | {"labels": labels[item["rubric_version"], item["input_hash"]]} for item in items]
