import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import duckdb
import pyarrow.parquet as pq
import pytest
from passline.schemas.errors import InputError, StoreError
from passline.schemas.tables.comparisons import GATES
from passline.schemas.tables.runs import OUTPUTS
from passline.store import connect
from passline.store.catalog import all_views
from passline.store.s3 import Bucket
from passline.store.store import Store
from passline.store.workspace import Workspace

GATE = {"name": "regressions", "verdict": "pass", "reason": "none"}


def test_a_file_is_read_back_and_an_absent_one_is_none(store):
    store.publish("reports/a.html", "é")
    store.publish("reports/a.html", "ü")
    assert store.backend.read("reports/a.html") == "ü".encode()
    assert store.backend.read("reports/b.html") is None


def test_a_race_to_create_has_one_winner_whose_content_stays(store):
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda n: store.backend.create("key", BytesIO(b"%d" % n * 1000)), range(8)))
    assert won.count(True) == 1
    assert store.backend.read("key") == b"%d" % won.index(True) * 1000


def test_rows_come_back_with_their_partitions_as_text(store):
    store.write_rows(GATES, [GATE], suite="007", comparison_id="a/b=c")
    store.write_rows(GATES, [GATE], suite="0070", comparison_id="d")
    expected = [{"suite": "007", "comparison_id": "a/b=c", **GATE}]
    assert store.read_rows(GATES, suite="007") == store.read_rows(GATES, comparison_id="a/b=c") == expected
    with Workspace(store) as space, connect(store.location) as db:
        space.attach("gates", GATES, suite="007")
        assert space.rows("FROM gates") == [GATE]
        assert db.sql("SELECT comparison_id FROM stored_gates WHERE suite = '007'").fetchall() == [("a/b=c",)]


@pytest.mark.parametrize("wrong", [{"verdict": "fine"}, {"reason": None}])
def test_rows_that_break_the_schema_are_not_written(store, wrong):
    with pytest.raises(StoreError, match=next(iter(wrong))):
        store.write_rows(GATES, [GATE, GATE | wrong], suite="s", comparison_id="c")
    assert store.keys(GATES) == []


def test_every_view_exists_on_an_empty_store(store):
    with connect(store.location) as db:
        assert {db.sql(f"SELECT count(*) FROM {view}").fetchall()[0][0] for view in all_views()} == {0}


def test_rows_are_in_no_view_until_their_marker_is_written(store):
    store.write_rows(GATES, [GATE], suite="s", comparison_id="c")
    with connect(store.location) as db:
        assert db.sql("FROM gates").fetchall() == []


def test_a_newer_format_is_refused(store):
    store.publish("passline.json", json.dumps({"format": 99}))
    with pytest.raises(StoreError, match=r"format 99.*upgrade Passline"):
        Store(store.location)


def test_listing_and_deleting_go_past_a_page_of_keys(minio_bucket):
    backend = Store(minio_bucket).backend
    keys = [f"many/{n:04}" for n in range(1005)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: backend.replace(key, BytesIO()), keys))
    assert backend.keys("many/") == keys
    backend.delete(keys)
    assert backend.keys("") == []


def test_a_missing_bucket_is_a_failure_of_the_store(moto_bucket):
    with pytest.raises(StoreError, match="NoSuchBucket"):
        Store(moto_bucket + "-gone")


def test_a_store_must_be_a_folder_or_s3(tmp_path):
    (tmp_path / "file").touch()
    for location in (tmp_path / "file", "gs://bucket", "s3://"):
        with pytest.raises(InputError):
            Store(location)


def test_plain_duckdb_and_arrow_read_the_tables(refund):
    run_id = refund.evaluate("broken").candidate.run_id
    folder = f"{refund.store}/{OUTPUTS.prefix}"
    query = f"SELECT suite, run_id, count(*) FROM read_parquet('{folder}/**/*.parquet', hive_partitioning = true) GROUP BY ALL"
    assert duckdb.sql(query).fetchall() == [("refund", run_id, 3)]
    assert pq.read_table(folder)["suite"].to_pylist() == ["refund"] * 3


def test_a_write_whose_reply_was_lost_is_not_taken_for_a_rivals(minio_bucket):
    bucket = Bucket(minio_bucket)
    bucket._client.meta.events.register_first(
        "needs-retry.s3.PutObject", lambda attempts, **_: 0 if attempts == 1 else None
    )
    assert [bucket.create("claim", BytesIO(b"mine")) for _ in range(2)] == [True, False]
