"""The held-out split: which cases may be shown, and the record of each use and each sight."""

import getpass
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from uuid import uuid4

from ..schemas.plans import RunPlan
from ..schemas.tables.holdout import HOLDOUT_REVEALS, HOLDOUT_USES
from ..schemas.values import Split
from .store import Store

HELD_OUT: Split = "holdout"
_acting: ContextVar[str | None] = ContextVar("acting", default=None)


def may_show(split: str, revealed: bool = False) -> bool:
    """Whether a case of this split may be named or quoted. Totals always count it."""
    return revealed or split != HELD_OUT


def may_show_sql(revealed: bool = False, split: str = "split") -> str:
    """`may_show` as a condition on the column `split`."""
    return "true" if revealed else f"{split} <> '{HELD_OUT}'"


def current_user() -> str:
    try:
        return _acting.get() or os.environ.get("PASSLINE_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    """What is recorded meanwhile is in this name. One workbench serves many people."""
    token = _acting.set(name)
    try:
        yield
    finally:
        _acting.reset(token)


def record_use(store: Store, plan: RunPlan) -> None:
    store.write_rows(HOLDOUT_USES, [{"used_at": plan.started_at, "used_by": current_user()}], **plan.key)


def record_reveal(store: Store, suite: str, case_ids: Iterable[str]) -> None:
    seen = {"revealed_at": datetime.now(UTC), "revealed_by": current_user()}
    if rows := [{"case_id": case_id, **seen} for case_id in dict.fromkeys(case_ids)]:
        store.write_rows(HOLDOUT_REVEALS, rows, uuid4().hex, suite=suite)


def revealed_ids(store: Store, suite: str) -> list[str]:
    return sorted({row["case_id"] for row in store.read_rows(HOLDOUT_REVEALS, suite=suite)})
