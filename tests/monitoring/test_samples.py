import json
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from passline.flows import calibrate, grade_traffic, ingest_traffic
from passline.flows._erasure import erase
from passline.schemas.errors import InputError

from support.endpoint import completion
from support.project import yes_cases

CONTEXT = [{"id": "policy", "text": "Refunds take 14 days."}]
NO_PROMISES = {"name": "promises", "type": "regex", "pattern": "wrong", "match": "never"}


@pytest.fixture
def kept(project, monkeypatch):
    """Two versions with 30 events each. Ten of each have no consent, and every other answer of the new one is wrong."""
    monkeypatch.setenv("PASSLINE_USER_KEY", "a key for these tests alone")
    event = {"timestamp": datetime.now(UTC).isoformat(), "question": "How long?", "context": CONTEXT}
    events = [
        event
        | {"id": f"{version}-{n}", "app_version": version, "consent": n < 20, "user_id": f"user-{n}"}
        | {"answer": f"{'wrong' if version == 'new' and n % 2 else 'right'} zebra {version} {n}"}
        for version in ("old", "new")
        for n in range(30)
    ]
    policy = project.write("policy.yaml", "keep_text_days: 30")
    ingest_traffic.fn(project.write("events.jsonl", events), store=project.store, policy=policy)
    project.define(yes_cases(1), checks=[NO_PROMISES, {"type": "exact_match"}])
    return project


def grade(project, **options):
    return grade_traffic.fn(project.suite, store=project.store, **options)


def passed(sample, check):
    return {row.app_version: (row.passed.count, row.passed.total) for row in sample.checks if row.check == check}


def test_kept_text_is_graded_by_the_checks_that_need_no_labels(kept):
    sample = grade(kept)
    assert (sample.events, sample.with_text, sample.sampled) == (60, 40, 40)
    assert passed(sample, "promises") == {"new": (10, 20), "old": (20, 20)}
    assert sample.left_out == {"exact_match": "it needs labels"}


def test_a_seed_picks_the_same_events_again(kept):
    first, again, other = (grade(kept, size=6, seed=seed) for seed in (1, 1, 2))
    assert (first.sampled, first.checks) == (12, again.checks)
    assert first.checks != other.checks


def test_a_suite_whose_checks_all_need_labels_is_refused(kept):
    kept.define(checks=[{"type": "exact_match"}])
    with pytest.raises(InputError, match="exact_match: it needs labels"):
        grade(kept)


def test_a_judge_is_used_once_admitted_and_what_it_says_stays_private(kept, endpoint):
    def reply(request):
        answer = request.body["messages"][-1]["content"].split("<answer-")[1].splitlines()[1]
        evidence = [{"answer_excerpt": answer, "source_id": "policy", "source_excerpt": "14 days"}]
        verdict = "unsupported" if "wrong" in answer else "supported"
        return completion(json.dumps({"verdict": verdict, "evidence": evidence, "reason": f"it says {answer}"}))

    endpoint.reply = reply
    judge = {"type": "openai", "base_url": endpoint.url, "model": "judge"}
    kept.define(checks=[NO_PROMISES, {"name": "support", "type": "judge", "judge": judge}])
    assert "not admitted" in grade(kept).left_out["support"]
    assert not endpoint.requests

    example = {"question": "How long?", "context": CONTEXT, "labelled_by": "construction"}
    labels = [
        example | {"id": f"{word}{n}", "answer": f"{word} {n}", "label": label}
        for word, label in (("right", "supported"), ("wrong", "unsupported"))
        for n in range(20)
    ]
    assert calibrate.fn(kept.suite, kept.write("labels.jsonl", labels), store=kept.store, probes=False).admitted
    endpoint.requests.clear()
    for _ in range(2):
        sample = grade(kept)
        assert passed(sample, "support") == {"new": (10, 20), "old": (20, 20)}
    assert len(endpoint.requests) == 40
    assert "zebra" not in sample.model_dump_json()
    files = Path(kept.store).rglob("*.parquet")
    quoting = {
        path.relative_to(kept.store).parts[:2]
        for path in files
        if "zebra" in str(pq.ParquetFile(path).read().to_pylist())
    }
    assert quoting == {("private", "text"), ("private", "grades")}


def test_erasing_a_person_removes_the_grades_of_their_events(kept):
    grade(kept)
    assert erase("user-1", store=kept.store).rows["private/grades"] == 4
    assert "'new-1'" not in kept.stored_text()
    assert passed(grade(kept), "promises") == {"new": (10, 19), "old": (19, 19)}
