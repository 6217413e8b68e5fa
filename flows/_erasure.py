"""Removing what a person asks to have removed."""

from pathlib import Path

from ..lib.datasets.deriving import supersede
from ..lib.trends.pruning import prune_indexes
from ..schemas.privacy import Erasure
from ..store.store import Store
from ..tasks.privacy.erasure import erase_events
from ..tasks.privacy.versions import find_reached, remove_version


def erase(user_id: str, *, store: str | Path | None = None, datasets: bool = False, dry_run: bool = False) -> Erasure:
    """Remove a person's data. With `datasets`, also the dataset versions that hold it, and their runs.

    This is not a flow, since Prefect stores a flow's parameters.
    """
    opened = Store(store)
    erasure, hashed_ids = erase_events(opened, user_id, dry_run)
    erasure.datasets = find_reached(opened, hashed_ids)
    for reached in erasure.datasets if datasets and not dry_run else ():
        reached.replaced_by = supersede(opened, reached.dataset_version, reached.cases)
        if not reached.obstacle:
            remove_version(opened, reached)
            prune_indexes(opened)
            reached.removed = True
    return erasure
