import json
from datetime import UTC, datetime

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from passline.flows import InputError, StoreError, ingest_traffic
from passline.lib.traffic import storing
from passline.store.store import Store

NOON = datetime(2025, 12, 1, 12, tzinfo=UTC)


def test_the_same_event_counts_once_whatever_file_brings_it(traffic, project):
    event = {"id": "007", "timestamp": "2025-12-01T13:00:00+01:00", "app_version": "1.10", "latency_ms": 80.5}
    project.write("in/a.jsonl", [event | {"completed": True}] * 2)
    project.write("in/b.csv", "ID;Timestamp;App version;Latency ms;Completed\n007;1764590400000;1.10;80,5;TRUE\n")
    project.write("in/_unfinished/c.jsonl", [event | {"id": "other"}])
    columns = {name: [value] for name, value in event.items()} | {"completed": [1]}
    columns["timestamp"] = pa.array([1764590400_000_000_123], pa.timestamp("ns", "UTC"))
    pq.write_table(pa.table(columns), project.folder / "in/d.parquet")

    first, again = (ingest_traffic.fn(project.folder / "in", store=project.store) for _ in range(2))

    assert (first.accepted, first.duplicates, first.rejected, again.accepted, again.duplicates) == (1, 3, 0, 0, 4)
    found = project.sql("SELECT id, epoch(timestamp), app_version, latency_ms, completed, status FROM traffic")
    assert found == [("007", NOON.timestamp(), "1.10", 80.5, True, None)]


def test_another_event_under_a_known_id_is_rejected_and_a_late_one_lands_in_its_day(traffic, project):
    traffic.ingest([traffic.event("a", status="ok"), traffic.event("u", user_id="ann")])
    late = traffic.event("late", days_ago=40)
    report = traffic.ingest(
        [
            traffic.event("a", status="timeout"),
            traffic.event("a", days_ago=9, status="ok"),
            traffic.event("u", user_id="bob"),
            late | {"question": "One?"},
            late | {"question": "Another?"},
        ]
    )
    assert [each.place.rpartition(" ")[2] for each in report.rejections] == ["1", "2", "3", "5"]
    assert project.sql("SELECT status FROM traffic WHERE id = 'a'") == [("ok",)]
    assert project.sql("SELECT day FROM traffic WHERE id = 'late'") == [(late["timestamp"][:10],)]


def test_rows_that_do_not_fit_are_named_without_their_values_and_the_rest_is_stored(traffic):
    bad = [
        ({"timestamp": "01/02/2026 10:00"}, "the day or the month may come first"),
        ({"timestamp": "2026-02-01 10:00"}, "no time zone"),
        ({"timestamp": "2026-02-01 10:00 CST"}, "several time zones"),
        ({"timestamp": 20260201}, "not a Unix time"),
        ({"app_version": " "}, "app_version is missing"),
        ({"status": "Ann Smith"}, "status should be one of"),
        ({"latency_ms": -1}, "latency_ms should be a number from 0"),
        ({"cost": "1,200"}, "decimals or thousands"),
        ({"retries": 1.5}, "whole number"),
        ({"consent": "Ann Smith"}, "true or false"),
        ({"id": "\ud800"}, "surrogate"),
    ]
    lines = [json.dumps(traffic.event("bad") | fields) for fields, _ in bad]
    report = traffic.ingest("\n".join([*lines, '{"id": "Ann Smith', json.dumps(traffic.event("good", latency=5))]))

    for rejection, cause in zip(report.rejections, [*(cause for _, cause in bad), "not a JSON object"], strict=True):
        assert cause in rejection.reason
    assert traffic.ids() == ["good"]
    assert "latency" in report.notes[0]
    assert "Ann" not in report.model_dump_json()


def test_options_supply_what_the_rows_lack_but_not_an_hour_that_came_twice(traffic, project):
    report = traffic.ingest(
        "Request,When\na,2025-12-01 13:00\nb,2025-10-26 02:30\n",
        "events.csv",
        timezone="Europe/Berlin",
        versions={"app": "2"},
        columns={"id": "Request", "timestamp": "When"},
    )
    assert project.sql("SELECT id, epoch(timestamp), app_version FROM traffic") == [("a", NOON.timestamp(), "2")]
    assert "the clocks changed" in report.rejections[0].reason


def test_an_unreadable_file_is_refused_without_quoting_it(traffic):
    with pytest.raises(InputError, match="not UTF-8") as refused:
        traffic.ingest('{"question": "I am Ann M\xfcller"}'.encode("latin-1"))
    assert "Ann" not in str(refused.value)
    assert refused.value.__context__ is None


def test_an_ingest_that_another_overtakes_stores_only_what_is_still_new(traffic, project, monkeypatch):
    commit = storing.commit

    def overtaken(*arguments):
        monkeypatch.setattr(storing, "commit", commit)
        traffic.ingest([traffic.event("both"), traffic.event("theirs")], "other.jsonl")
        return commit(*arguments)

    monkeypatch.setattr(storing, "commit", overtaken)
    report = traffic.ingest([traffic.event("both"), traffic.event("ours")])
    assert (report.accepted, report.duplicates, traffic.ids()) == (1, 1, ["both", "ours", "theirs"])
    assert len(Store(project.store).backend.keys("traffic/events/")) == 2


def test_a_crash_before_the_marker_shows_nothing_and_can_be_made_good(traffic, monkeypatch):
    def crash(*_):
        raise StoreError("gone")

    events = [traffic.event("a"), traffic.event("b", days_ago=2)]
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(storing, "commit", crash)
        traffic.ingest(events)
    assert traffic.ids() == []
    traffic.ingest(events)
    assert traffic.ids() == ["a", "b"]


def test_text_takes_a_policy_and_consent_and_a_user_hash_takes_a_key(traffic, project, monkeypatch):
    traffic.ingest([traffic.said("a", "ann-1", "No policy")])
    events = [traffic.said("b", "ann-1", "Kept"), traffic.said("c", "ann-1", "Refused") | {"consent": False}]
    assert (
        traffic.ingest(
            [*events, traffic.said("d", "ann-1", "Too old", days_ago=30)], policy=traffic.policy()
        ).texts_kept
        == 1
    )
    monkeypatch.delenv("PASSLINE_USER_KEY")
    assert traffic.ingest([*events, traffic.event("e", user_id="ann-1")]).duplicates == 2

    stored = project.stored_text()
    assert [text for text in ("No policy", "Kept", "Refused", "Too old", "ann-1") if text in stored] == ["Kept"]
    assert project.sql("SELECT count(DISTINCT user_hash), count(user_hash) FROM traffic") == [(1, 4)]


def test_events_come_from_s3_and_are_erased_there(traffic, project, minio_bucket):
    from passline.flows._erasure import erase

    for name in ("ann-1", "bob-1"):
        body = json.dumps(traffic.said(name[0], name, "Why?"))
        boto3.client("s3").put_object(Bucket=minio_bucket[5:], Key=f"logs/{name[0]}.jsonl", Body=body)
    project.store = f"{minio_bucket}/store"
    assert ingest_traffic.fn(f"{minio_bucket}/logs/", store=project.store, policy=traffic.policy()).texts_kept == 2
    assert erase("ann-1", store=project.store).rows == {"private/text": 1, "traffic/events": 1}
    assert traffic.ids() == ["b"]
