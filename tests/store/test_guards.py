import math

import pyarrow as pa
import pytest
from passline.schemas.errors import StoreError
from passline.schemas.tables.datasets import DATASET_FILES
from passline.schemas.tables.runs import GRADES, OUTPUTS
from passline.store.store import Store

GRADE = {"case_id": "a", "trial": 1, "check_name": "facts", "outcome": "pass", "score": 1.0}
OUTPUT = {"case_id": "a", "trial": 1, "input_hash": "h", "status": "ok", "output": "", "attempts": 0, "attempt_log": []}


@pytest.mark.parametrize(
    "table, rows, cause",
    [
        (GRADES, [GRADE, GRADE | {"outcome": "fail"}], "same case_id, trial, check_name"),
        (DATASET_FILES, [{"dataset_version": "a"}, {"dataset_version": "b"}], "one row"),
        *((GRADES, [GRADE | {"score": score}], "score is finite") for score in (math.nan, math.inf, -0.1, 1.01)),
        (OUTPUTS, [OUTPUT | {"cost": math.nan}], "cost is finite"),
        (OUTPUTS, [OUTPUT | {"trial": 0}], "trial is finite, at least 1"),
        (GRADES, [GRADE | {"score": None}], "has a score"),
        (GRADES, [GRADE | {"outcome": "skipped"}], "scores nothing"),
        (OUTPUTS, [OUTPUT | {"output": None}], "has an output and no error"),
        (OUTPUTS, [OUTPUT | {"error": "cut off"}], "has an output and no error"),
        (OUTPUTS, [OUTPUT | {"attempts": 2}], "in the log"),
        (OUTPUTS, [OUTPUT | {"first_token_ms": 9, "latency_ms": 8}], "within the latency"),
    ],
)
def test_rows_that_cannot_be_true_are_refused_with_the_rule(tmp_path, table, rows, cause):
    store = Store(tmp_path)
    with pytest.raises(StoreError, match=cause):
        store.write_rows(table, rows)
    assert store.keys(table) == []


def test_a_key_that_repeats_far_apart_in_a_large_file_is_refused(tmp_path):
    def grades(check, cases):
        rows = [GRADE | {"case_id": f"c{n}", "check_name": check} for n in cases]
        return pa.RecordBatch.from_pylist(rows, GRADES.arrow_schema)

    store, batches = Store(tmp_path), [grades(check, range(10_000)) for check in ("facts", "claims")]
    with pytest.raises(StoreError, match="same case_id, trial, check_name"):
        store.write(GRADES, [*batches, grades("facts", [77])])
    assert store.keys(GRADES) == []
    assert store.write(GRADES, [*batches, grades("facts", [10_000])])
