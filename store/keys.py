"""Finding a repeated key in a file that is too large to validate at once, in eight bytes a row."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

_BATCH_ROWS = 100_000


def repeats_a_key(file: pq.ParquetFile, key: tuple[str, ...]) -> bool:
    if not key:
        return file.metadata.num_rows > 1
    columns = ", ".join(f'"{name}"' for name in key)
    with duckdb.connect(config={"threads": 1}) as db:

        def hashed() -> Iterator[tuple[pa.RecordBatch, Any]]:
            for batch in file.iter_batches(_BATCH_ROWS, columns=list(key), use_threads=False):
                yield batch, db.from_arrow(batch).select(f"hash({columns}) AS hashed").fetchnumpy()["hashed"]

        hashes, filled = np.empty(file.metadata.num_rows, np.uint64), 0
        for batch, some in hashed():
            hashes[filled : filled + len(batch)] = some
            filled += len(batch)
        hashes.sort()
        shared = hashes[1:][hashes[1:] == hashes[:-1]]
        # Two keys may share a hash, so those rows are compared themselves.
        seen = Counter[tuple[object, ...]]()
        for batch, some in hashed() if len(shared) else ():
            seen.update(tuple(row.values()) for row in batch.filter(np.isin(some, shared)).to_pylist())
            if seen.total() > len(seen):
                return True
    return False
