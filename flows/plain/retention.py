"""Removing what has been kept long enough."""

from pathlib import Path

from ...lib.redaction.policy import load_policy
from ...lib.trends.pruning import prune_indexes
from ...schemas.errors import InputError
from ...schemas.privacy import Removal
from ...store.store import Store
from ...tasks.privacy.task import apply_retention


def retention(
    *,
    store: str | Path | None = None,
    policy: str | Path | None = None,
    keep_runs_days: int | None = None,
    keep_events_days: int | None = None,
    dry_run: bool = False,
) -> Removal:
    """Remove expired text, and the runs and events that are older than their periods, by default the policy's."""
    opened, terms = Store(store), load_policy(policy)
    if keep_runs_days is not None:
        if keep_runs_days < 0:
            raise InputError("keep_runs_days cannot be negative")
        terms.keep_runs_days = keep_runs_days
    if keep_events_days is not None:
        if not 1 <= keep_events_days <= 36_500:
            raise InputError("keep_events_days must be from 1 to 36,500")
        terms.keep_events_days = keep_events_days
    removal = apply_retention(opened, terms, dry_run)
    if terms.keep_runs_days is not None and not dry_run:
        prune_indexes(opened)
    return removal
