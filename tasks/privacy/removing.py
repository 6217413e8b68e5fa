"""Taking files and rows out of the store."""

import json
from collections.abc import Collection
from io import BytesIO
from tempfile import TemporaryFile
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schemas.tables import all_tables
from ...schemas.tables.comparisons import COMPARISONS
from ...schemas.tables.datasets import DATASETS
from ...schemas.tables.holdout import HOLDOUT_USES
from ...schemas.tables.rankings import RANKINGS
from ...schemas.tables.runs import EXTRA_GRADINGS, EXTRA_RUNS, GRADINGS, RUNS, UNFINISHED_PLANS
from ...store.comparisons import suite_key
from ...store.store import Store, partition_values
from ...store.workspace import Workspace

_JOURNAL = "unfinished/removals/"
_MARKERS = (RANKINGS, COMPARISONS, EXTRA_RUNS, RUNS, UNFINISHED_PLANS, EXTRA_GRADINGS, GRADINGS, DATASETS)


def keys_under(store: Store, **doomed: Collection[str]) -> list[str]:
    """The files of every table that lie in a partition with one of these values, and those comparisons' reports."""
    keys = []
    for table in all_tables():
        names = [name for name in table.partitions if doomed.get(name)]
        # How often the held-out split was looked at stays true when the runs are gone.
        for key in store.keys(table) if names and table is not HOLDOUT_USES else ():
            partition = partition_values(key)
            if any(partition[name] in doomed[name] for name in names):
                keys.append(key)
                if table is COMPARISONS:
                    keys += store.backend.keys(suite_key(partition["suite"], f"{partition['comparison_id']}/"))
    return keys


def remove_files(store: Store, keys: list[str]) -> None:
    """Markers go first, so that nothing is seen half removed. The list is stored, for a crash leaves no other trace."""
    if keys:
        store.backend.replace(f"{_JOURNAL}{uuid4().hex}.json", BytesIO(json.dumps(keys).encode()))
    for journal in store.backend.keys(_JOURNAL):
        listed = json.loads(store.backend.read(journal) or "[]")
        for marker in _MARKERS:
            store.backend.delete([key for key in listed if key.startswith(f"{marker.prefix}/")])
        store.backend.delete(listed)
        store.backend.delete([journal])


def remove_rows(store: Store, keys: list[str], column: str, values: Collection[str]) -> int:
    """Write those files again without the rows that have one of the values. Returns how many rows went."""
    is_doomed = pc.field(column).isin(pa.array(list(values), pa.string()))
    return sum(remove_where(store, key, column, is_doomed) for key in keys) if values else 0


def remove_where(store: Store, key: str, column: str, is_doomed: pc.Expression, keep_file: bool = False) -> int:
    """The same for one file and a condition on one column. A file that has no row left goes, unless `keep_file`."""
    # A workspace each, so that no more than one file of S3 is on the disk.
    with Workspace(store) as space:
        (path,) = store.backend.local_paths([key], space.folder)
        with pq.ParquetFile(path) as old, TemporaryFile() as new:
            found = len(old.read([column]).filter(is_doomed))
            if found == old.metadata.num_rows and not keep_file:
                store.backend.delete([key])
            elif found:
                with pq.ParquetWriter(new, old.schema_arrow, compression="zstd") as writer:
                    for batch in old.iter_batches(10_000):
                        writer.write_table(pa.Table.from_batches([batch]).filter(~is_doomed))
                new.seek(0)
                store.backend.replace(key, new)
    return found
