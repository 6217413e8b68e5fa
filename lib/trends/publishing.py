"""Bringing the suites' index pages up to date."""

from ...store.comparisons import comparison_ids, suite_key
from ...store.store import Store
from .page import render_index
from .points import update_points


def publish_index(store: Store, suite: str) -> None:
    """Another run may finish meanwhile and have its page written over. So a writer looks again after it has written."""
    shown = None
    while (ids := comparison_ids(store, suite)) != shown:
        if ids:
            store.publish(suite_key(suite, "index.html"), render_index(suite, update_points(store, suite, ids)))
        else:
            store.backend.delete([suite_key(suite, "index.html"), suite_key(suite, "index.json")])
        shown = ids
