"""What judges and reviewers were shown of a run goes when the run does."""

from passline.flows import retention
from passline.schemas.privacy import ReachedVersion
from passline.store.promotions import promote
from passline.store.store import Store
from passline.tasks.judging.review_export import export_review
from passline.tasks.judging.review_import import import_review
from passline.tasks.privacy.versions import remove_version


def test_replies_and_review_items_go_with_their_run_unless_a_run_that_stays_uses_them(court):
    project, store = court.project, Store(court.project.store)
    court.calibrate()
    court.answers("old", "fine and shared", "fine secret b", "fine secret c")
    court.answers("kept", "fine and shared", "fine b", "fine c")
    old, kept = (project.evaluate(name).candidate for name in ("old", "kept"))
    promote(store, kept.run_id)
    sheets = [export_review(store, run.run_id, 10, 0, False, False)[1] for run in (old, kept)]
    labels = [{"item": item, "label": "supported"} for item in sheets[0]["item"].to_pylist()]
    import_review(store, str(project.write("filled.jsonl", labels)), "r")

    assert retention.fn(store=project.store, keep_runs_days=1).files == {}
    planned = retention.fn(store=project.store, keep_runs_days=0, dry_run=True)
    assert "secret" in project.stored_text()
    done = retention.fn(store=project.store, keep_runs_days=0)

    assert (done.judge_replies, done.review_items) == (planned.judge_replies, planned.review_items) == (2, 3)
    assert "secret" not in project.stored_text()
    assert project.sql("SELECT count(*) FROM reviews") == [(3,)]
    calls = len(court.endpoint.requests)
    court.calibrate()
    again = project.evaluate("kept", "promoted")
    assert (again.verdict, len(court.endpoint.requests)) == ("pass", calls)

    # The shared reply is filed under a run that has gone, and erasure still reaches it.
    runs = [id for (id,) in project.sql("SELECT run_id FROM runs")]
    remove_version(store, ReachedVersion(dataset_version=kept.dataset_version, cases=["a"], runs=runs))
    assert "fine and shared" not in project.stored_text()
