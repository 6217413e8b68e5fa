"""Taking removed comparisons off the suites' index pages."""

from ...store.store import Store
from .publishing import publish_index


def prune_indexes(store: Store) -> None:
    for suite in {key.split("/")[1] for key in store.backend.keys("reports/") if key.endswith("/index.json")}:
        publish_index(store, suite)
