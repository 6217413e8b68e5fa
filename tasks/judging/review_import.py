"""Storing reviewers' labels, and finding where they differ from the judge and from each other."""

import re
import time
from collections import defaultdict
from datetime import UTC, datetime
from typing import Annotated, Any, get_args

from pydantic import BaseModel

from ...lib.judges.verdicts import reviewers_labels
from ...lib.readers.files import fetched
from ...lib.readers.problems import converted
from ...lib.readers.rows import read_rows
from ...schemas.cases import Filled
from ...schemas.errors import InputError
from ...schemas.judges import AS_TYPED, AnyLabel, Label, PairLabel, ReviewedItem, ReviewImport, is_a_model
from ...schemas.tables.judges import REVIEW_ITEMS, REVIEWS
from ...schemas.values import Text, digest
from ...store.store import Store
from ...store.workspace import Workspace

Row = dict[str, Any]


class _Filled(BaseModel):
    """Other columns are the reviewer's to change: what was judged is taken from the store."""

    item: Filled
    label: Annotated[Text, AS_TYPED]
    reviewer: Filled
    note: Text | None = None


def is_review_sheet(location: str) -> bool:
    with fetched(location) as file:
        _, first = next(read_rows(file, key_column=("id", "item")), ("", {}))
    return "item" in first and "id" not in first


def import_review(store: Store, location: str, reviewer: str | None, flag: str = "--reviewer") -> ReviewImport:
    return _record(store, *_read(store, location, reviewer, flag))


def label_item(store: Store, item: Row, label: str, reviewer: str, note: str | None) -> ReviewImport:
    """As a sheet with one row would. `item` is a row of `review_items`."""
    try:
        return _record(store, [_labelled(item, label, reviewer, note)], blank=0)
    except ValueError as error:
        raise InputError(str(error)) from error


def _labelled(item: Row, label: str, reviewer: str, note: str | None) -> Row:
    allowed = get_args(PairLabel if item.get("is_pair") else Label)
    if label not in allowed:
        raise ValueError(f"label: should be {' or '.join(map(repr, allowed))}")
    return item | {"label": label, "reviewer": reviewer.strip(), "note": note}


def _record(store: Store, rows: list[Row], blank: int) -> ReviewImport:
    import_id = digest(sorted([row["item"], row["reviewer"], row["label"]] for row in rows))
    stamp = {"import_id": import_id, "imported_at": datetime.now(UTC)}
    by_rubric: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_rubric[row["rubric_version"]].append(row | stamp)

    items: list[tuple[ReviewedItem, bool]] = []
    with Workspace(store) as space:
        for rubric_version, labelled in by_rubric.items():
            store.write_rows(REVIEWS, labelled, f"{time.time_ns()}-{import_id}", rubric_version=rubric_version)
            latest = reviewers_labels(space, rubric_version).latest
            labels: dict[str, dict[str, Any]] = defaultdict(dict)
            for input_hash, name, label in space.run(f"SELECT input_hash, reviewer, label FROM {latest} ORDER BY 2"):
                labels[input_hash][name] = label
            for row in {row["item"]: row for row in labelled}.values():
                item = ReviewedItem.model_validate(
                    row | {"check": row["check_name"], "labels": labels[row["input_hash"]]}
                )
                items.append((item, row["in_sample"] and bool(row["sources"])))

    agreed = [(item, in_sample) for item, in_sample in items if len(set(item.labels.values())) == 1]
    decided = [item for item, _ in items if item.verdict in get_args(AnyLabel)]
    reviewers = sorted({row["reviewer"] for row in rows})
    return ReviewImport(
        import_id=import_id,
        labels=len(rows),
        blank=blank,
        reviewers=reviewers,
        model_labelled=any(map(is_a_model, reviewers)),
        settled=sum(item.verdict in ("uncertain", "unreadable") for item, _ in agreed),
        for_calibration=sum(in_sample for _, in_sample in agreed),
        against_judge=[item for item in decided if set(item.labels.values()) != {item.verdict}],
        between_reviewers=[item for item, _ in items if len(set(item.labels.values())) > 1],
    )


def _read(store: Store, location: str, reviewer: str | None, flag: str) -> tuple[list[Row], int]:
    """The labelled rows, each with its stored item, and how many rows have no label."""
    exports: dict[str, dict[str, Row]] = {}

    def with_item(given: Row) -> Row | None:
        row = {field: value for field, value in given.items() if value is not None and str(value).strip()}
        if "label" not in row:
            return None
        if not row.setdefault("reviewer", reviewer):
            raise ValueError(f"reviewer: is missing; fill that column, or pass {flag} NAME")
        filled = _Filled.model_validate(row)
        filled.model_dump_json()  # refuses half a surrogate pair
        item = filled.item.strip().lower()
        review_id = match[1] if (match := re.fullmatch(r"r([0-9a-f]+)-\d+", item)) else "none"
        if review_id not in exports:
            exports[review_id] = {each["item"]: each for each in store.read_rows(REVIEW_ITEMS, review_id=review_id)}
        if item not in exports[review_id]:
            raise ValueError(f"item: '{item}' was not exported from {store.location}; leave that column as it was")
        return _labelled(exports[review_id][item], filled.label, filled.reviewer, filled.note)

    with fetched(location) as file:
        rows = list(converted(file, read_rows(file, key_column="item"), with_item))
    kept: dict[tuple[str, str, str], tuple[str, Row]] = {}
    for place, row in rows:
        if row:
            key = row["rubric_version"], row["input_hash"], row["reviewer"].lower()
            first_place, first = kept.setdefault(key, (place, row))
            if first["label"] != row["label"]:
                raise InputError(
                    f"{file.name}, {first_place} and {place}: {row['reviewer']} gives one answer two labels; keep one"
                )
    if not kept:
        raise InputError(
            f"{file.name} has no labels; write supported or unsupported, or for a pair a, b or tie, under 'label'"
        )
    return [row for _, row in kept.values()], sum(row is None for _, row in rows)
