from pathlib import Path

import pytest
from passline.flows import InputError, StoreError, retention
from passline.flows._drafts import accept_drafts
from passline.flows._erasure import erase
from passline.lib.traffic import storing
from passline.schemas.privacy import Policy
from passline.schemas.tables.traffic import EVENT_IDS
from passline.store.folder import Folder
from passline.store.holdout import acting_as
from passline.store.promotions import promote
from passline.store.store import Store
from passline.tasks.privacy.drafts import add_draft

from support.project import yes_cases


def test_expired_text_goes_and_sending_it_again_does_not_bring_it_back(traffic, project):
    events = [traffic.said("old", "ann-1", "Old words", days_ago=20), traffic.said("new", "ann-1", "New words")]
    traffic.ingest(events, policy=traffic.policy())
    add_draft(Store(project.store), "old", "Old reason", Policy())
    shorter = traffic.policy("keep_text_days: 10")

    planned = retention.fn(store=project.store, policy=shorter, dry_run=True)
    assert "Old words" in project.stored_text()
    assert retention.fn(store=project.store, policy=shorter).files == planned.files == {"private": 2}
    traffic.ingest(events, policy=traffic.policy())

    assert "Old" not in project.stored_text()
    assert "New words" in project.stored_text()
    assert traffic.ids() == ["new", "old"]


def test_old_runs_go_whole_even_after_a_crash_and_the_baseline_stays(refund, monkeypatch):
    baseline = refund.evaluate("baseline").candidate.run_id
    promote(Store(refund.store), baseline)
    old = refund.evaluate("broken", "promoted")
    delete = Folder.delete

    def crash_after_the_markers(folder, keys):
        if any(key.startswith("outputs/") for key in keys):
            raise StoreError("gone")
        delete(folder, keys)

    assert retention.fn(store=refund.store, keep_runs_days=1).files == {}
    planned = retention.fn(store=refund.store, keep_runs_days=0, dry_run=True)
    assert (planned.runs, planned.kept_runs) == ([old.candidate.run_id], {baseline: "a promoted baseline"})
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(Folder, "delete", crash_after_the_markers)
        retention.fn(store=refund.store, keep_runs_days=0)
    assert refund.sql("SELECT DISTINCT run_id FROM outputs") == [(baseline,)]
    retention.fn(store=refund.store, keep_runs_days=0)

    left = refund.stored_text() + str([path for path in Path(refund.store).rglob("*") if path.is_file()])
    assert old.candidate.run_id not in left
    assert old.comparison_id not in left
    assert refund.evaluate("broken", "promoted").verdict == "fail"


def test_an_erased_user_is_gone_and_stays_gone(traffic, project, monkeypatch):
    events = [traffic.said("a", "ann-1", "Her words"), traffic.said("b", "bob-1", "His words")]
    traffic.ingest(events, policy=traffic.policy())
    add_draft(Store(project.store), "a", "Her reason", Policy())
    ((hashed,),) = project.sql("SELECT user_hash FROM traffic WHERE id = 'a'")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="not the key"):
        patch.setenv("PASSLINE_USER_KEY", "another")
        erase("ann-1", store=project.store)

    planned = erase("ann-1", store=project.store, dry_run=True)
    assert erase("ann-1", store=project.store).rows == planned.rows
    assert planned.rows == {"private/drafts": 1, "private/text": 1, "traffic/events": 1}
    assert (
        traffic.ingest([*events, traffic.said("late", "ann-1", "Her late words")], policy=traffic.policy()).erased == 2
    )
    monkeypatch.delenv("PASSLINE_USER_KEY")
    assert traffic.ingest(events, policy=traffic.policy()).erased == 1

    stored = project.stored_text()
    assert [text for text in ("Her ", hashed, "His words") if text in stored] == ["His words"]


def test_an_erasure_during_an_ingest_holds(traffic, project, monkeypatch):
    commit = storing.commit

    def overtaken(*arguments):
        monkeypatch.setattr(storing, "commit", commit)
        erase("ann-1", store=project.store)
        return commit(*arguments)

    monkeypatch.setattr(storing, "commit", overtaken)
    traffic.ingest([traffic.said("a", "ann-1", "Her words"), traffic.event("b")], policy=traffic.policy())
    assert traffic.ids() == ["b"]
    assert "Her words" not in project.stored_text()


def test_a_draft_needs_a_review_and_erasure_follows_it_into_the_dataset(traffic, project):
    traffic.ingest([traffic.said("a", "ann-1", "Her words"), traffic.said("b", "bob-1", "Hm")], policy=traffic.policy())
    case_id = add_draft(Store(project.store), "a", "Wrong", Policy()).case_id
    project.define(yes_cases(2))

    def accept(**review):
        return accept_drafts(
            project.write("reviews.jsonl", [{"event": "a", **review}]), str(project.suite), store=project.store
        )

    for review, cause in [
        ({"answers": ["yes"]}, "needs 'reviewed_by'"),
        ({"reviewed_by": "r", "answers": [" "], "behavior": "answer"}, "needs the expected behaviour"),
        ({"event": "b", "reviewed_by": "r", "answers": ["yes"]}, "has no draft"),
    ]:
        with pytest.raises(InputError, match=cause):
            accept(**review)
    version = accept(reviewed_by="r", answers=["yes"])["dataset_version"]
    ((tags,),) = project.sql("SELECT tags FROM cases WHERE question = 'Her words'")
    assert {"production", "event:a", "app_version:1.4"} <= set(tags)
    project.define(dataset="test@latest")
    project.record("echo", {"c000": "yes", "c001": "yes", case_id: "Her words"})
    run_id = project.evaluate("echo").candidate.run_id
    promote(Store(project.store), run_id, "first", force=True)

    told = erase("ann-1", store=project.store)
    assert (told.exit_code, told.datasets[0].dataset_version, told.datasets[0].runs) == (3, version, [run_id])
    assert erase("ann-1", store=project.store, datasets=True).exit_code == 3
    project.record("echo", {"c000": "yes", "c001": "yes"})
    promote(Store(project.store), project.evaluate("echo").candidate.run_id)
    assert erase("ann-1", store=project.store, datasets=True).exit_code == 0
    assert "Her words" not in project.stored_text()


def test_a_numeric_user_id_is_erased_however_it_was_written(traffic, project):
    traffic.ingest([traffic.event(f"e{n}", user_id=id) for n, id in enumerate([123, 123.0, " 123 ", "0123"])])
    erase("123", store=project.store)
    assert traffic.ids() == ["e3"]


def test_a_draft_names_who_confirmed_it(traffic, project):
    traffic.ingest([traffic.said("a", "ann-1", "Why?")], policy=traffic.policy())
    with acting_as("support"):
        assert add_draft(Store(project.store), "a", "Wrong", Policy()).confirmed_by == "support"


def test_old_events_go_with_their_text_and_are_not_taken_again(traffic, project):
    old = [traffic.event("bare", days_ago=12), traffic.said("said", "ann-1", "Old words", days_ago=10)]
    traffic.ingest(old, policy=traffic.policy())
    traffic.ingest([traffic.event("new", days_ago=9)])
    traffic.ingest([traffic.event("late", days_ago=11)])
    assert retention.fn(store=project.store).events == 0

    planned = retention.fn(store=project.store, policy=traffic.policy("keep_events_days: 10"), dry_run=True)
    assert (planned.events, planned.files, len(traffic.ids())) == (3, {"private": 1, "traffic": 3}, 4)
    assert "Removed 3 events" in project.command("retention", "--keep-events-days", 10).stdout
    report = traffic.ingest([*old, traffic.event("new", days_ago=9)], policy=traffic.policy())

    assert (report.expired, report.duplicates, traffic.ids()) == (2, 1, ["new"])
    assert "Old words" not in project.stored_text()
    assert [row["day"] for row in Store(project.store).read_rows(EVENT_IDS)] == [traffic.event("", 9)["timestamp"][:10]]


def test_an_old_event_that_became_a_case_stays_so_that_erasure_finds_the_case(traffic, project):
    traffic.ingest([traffic.said(id, f"{id}-user", "Why?", days_ago=5) for id in "ab"], policy=traffic.policy())
    case_id = add_draft(Store(project.store), "a", "Wrong", Policy()).case_id
    project.define(yes_cases(1))
    reviews = project.write("reviews.jsonl", [{"event": "a", "reviewed_by": "r", "answers": ["yes"]}])
    accept_drafts(reviews, str(project.suite), store=project.store)

    assert [retention.fn(store=project.store, keep_events_days=1).events for _ in range(2)] == [1, 0]
    assert traffic.ids() == ["a"]
    assert erase("a-user", store=project.store).datasets[0].cases == [case_id]
