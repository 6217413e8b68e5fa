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
    dry_run: bool = False,
) -> Removal:
    """Remove expired text, and runs older than `keep_runs_days`, which by default is the policy's."""
    opened, terms = Store(store), load_policy(policy)
    if keep_runs_days is not None:
        if keep_runs_days < 0:
            raise InputError("keep_runs_days cannot be negative")
        terms.keep_runs_days = keep_runs_days
    removal = apply_retention(opened, terms, dry_run)
    if terms.keep_runs_days is not None and not dry_run:
        prune_indexes(opened)
    return removal
