"""The Prefect tasks of this step."""

from ...lib.datasets.versions import store_dataset
from ...schemas.sources import DatasetSource
from ...store.store import Store
from ..step import step


@step
def fetch_dataset(store: Store, source: DatasetSource) -> str:
    return store_dataset(store, source)
