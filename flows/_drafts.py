"""Adding reviewed production failures to a dataset."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..lib.datasets.arguments import read_argument
from ..lib.datasets.deriving import add_cases
from ..lib.datasets.names import check_names
from ..lib.datasets.versions import push_dataset
from ..schemas.sources import DatasetSource
from ..store.store import Store
from ..tasks.privacy.drafts import reviewed_cases


def accept_drafts(
    reviews: str | Path,
    dataset: str,
    *,
    name: str | None = None,
    tags: Sequence[str] = (),
    store: str | Path | None = None,
) -> dict[str, Any]:
    """Push a new version: the dataset's cases, and the drafts that `reviews` gives an expected behaviour."""
    opened, base = Store(store), read_argument(dataset)
    check_names(name or base.name, list(tags))
    version = add_cases(opened, base.source, reviewed_cases(opened, str(reviews)), str(reviews))
    return push_dataset(opened, DatasetSource(stored=version), name or base.name, list(tags))
