"""The Prefect tasks of this step. Erasure is none, so that a user's id cannot reach Prefect."""

from ...lib.display.progress import log
from ...lib.display.wording import count
from ...schemas.privacy import Policy, Removal
from ...store.store import Store
from ..step import step
from .retention import remove_expired


@step
def apply_retention(store: Store, policy: Policy, dry_run: bool) -> Removal:
    removal = remove_expired(store, policy, dry_run)
    log.info("%s %s.", "Would remove" if dry_run else "Removed", count(sum(removal.files.values()), "file"))
    return removal
