"""Taking removed comparisons off the suites' index pages."""

from ...store.comparisons import comparison_ids, suite_key
from ...store.store import Store
from .page import render_index
from .points import update_points


def prune_indexes(store: Store) -> None:
    for suite in {key.split("/")[1] for key in store.backend.keys("reports/") if key.endswith("/index.json")}:
        if ids := comparison_ids(store, suite):
            store.publish(suite_key(suite, "index.html"), render_index(suite, update_points(store, suite, ids)))
        else:
            store.backend.delete([suite_key(suite, "index.html"), suite_key(suite, "index.json")])
