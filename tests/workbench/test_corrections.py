"""Corrected labels, on their way into a dataset."""

import json
from datetime import UTC, datetime

import pytest
from passline.lib.datasets.canonical import relabelled, stored_case
from passline.lib.datasets.relabelling import as_typed, read_correction, written_labels
from passline.lib.datasets.versions import store_dataset
from passline.lib.suites.loading import load_suite
from passline.schemas.reviews import CaseReview
from passline.schemas.tables.datasets import CASES
from passline.store.reviews import record_review
from passline.store.store import Store

LABELS = {
    "expected": {"a": [1, "no"]},
    "answers": ["007", "no"],
    "relevant_ids": {"d1": 2, "d2": 0},
    "required_facts": [["14 days", "two weeks"], "free"],
    "forbidden_claims": ["30 days"],
    "behavior": "abstain",
    "allowed_ids": ["b", "a"],
    "expected_tools": [{"name": "find", "arguments": {"id": "1"}}],
    "forbidden_tools": ["delete_*"],
    "rubric": "Polite:\nalways",
}
BARE = {"id": "a", "question": "q", "critical": True, "tags": ["t"]}


@pytest.mark.parametrize("name", LABELS)
def test_a_corrected_case_is_the_case_that_an_edited_file_gives(name):
    without = {label: value for label, value in LABELS.items() if label != name}
    whole, lacking = stored_case(BARE | LABELS), stored_case(BARE | without)
    assert relabelled(lacking, {name: LABELS[name]}) == whole
    assert relabelled(whole, {name: None}) == lacking


def test_labels_that_are_stored_as_they_were_shown_correct_nothing():
    case = stored_case(BARE | LABELS)
    shown = written_labels(case)
    assert read_correction(case, shown, as_typed(shown).replace("\n", "\r\n")) is None


def test_a_label_that_is_left_out_stays_and_only_null_takes_one_away():
    case = stored_case(BARE | LABELS)
    typed = "answers: [x]\nrubric: null"
    assert json.loads(read_correction(case, written_labels(case), typed)) == {"answers": ["x"], "rubric": None}


def correct(project, **labels):
    store = Store(project.store)
    version = store_dataset(store, load_suite(project.suite).suite.dataset)
    (case,) = (row for row in store.read_rows(CASES, dataset_version=version) if row["case_id"] == "a")
    about = {"suite": "test", "run_id": "r", "case_id": "a", "reviewer": "first", "reviewed_at": datetime.now(UTC)}
    seen = {"outcome": "fail", "dataset_version": version, "grader_version": "g", "content_hash": case["content_hash"]}
    record_review(store, CaseReview(**about, **seen, finding="wrong_label", correction=json.dumps(labels)))


def applied(project):
    result = json.loads(project.command("review", "apply", "suite.yaml", "--json").stdout)
    in_use = store_dataset(Store(project.store), load_suite(project.suite).suite.dataset)
    return result, in_use == result["dataset_version"]


@pytest.mark.parametrize(
    "name, before, after",
    [
        (
            "cases.jsonl",
            '\ufeff{"id": "a", "question": "é", "vars": {"n": 1.10}, "answers": ["yes"]}\r\n\r\n{"id":"b",  "question":"q"}\r\n',
            '\ufeff{"id": "a", "question": "é", "vars": {"n": 1.10}, "answers": ["no"], "required_facts": ["x"]}\r\n'
            '\r\n{"id":"b",  "question":"q"}\r\n',
        ),
        (
            "cases.yaml",
            "# ours\n- id: a\n  answers:\n    - yes\n  # why\n  question: q\n\n- {id: b, question: q}\n",
            '# ours\n- id: a\n  required_facts: ["x"]\n  answers: ["no"]\n  # why\n  question: q\n\n- {id: b, question: q}\n',
        ),
        (
            "cases.yaml",
            "cases:\n- {id: b, <<: &both {question: q, answers: [yes]}}\n- {id: a, <<: *both}\n",
            "cases:\n- {id: b, <<: &both {question: q, answers: [yes]}}\n"
            '- {id: a, answers: ["no"], required_facts: ["x"], <<: *both}\n',
        ),
        (
            "cases.csv",
            "ID;Question;Answers\r\na;q;yes\r\nb;q;yes\r\n",
            'ID;Question;Answers;required_facts\r\na;q;"[""no""]";"[""x""]"\r\nb;q;yes;\r\n',
        ),
    ],
)
def test_a_file_changes_only_where_a_label_does(project, name, before, after):
    path = project.write(name, before)
    project.define(dataset=name)
    correct(project, answers=["no"], required_facts=["x"])

    result, is_in_use = applied(project)
    assert (path.read_bytes().decode(), result["file"], is_in_use) == (after, str(path), True)
    assert applied(project)[0]["corrected"] == 0


def test_a_file_that_cannot_be_edited_exactly_is_left_and_the_suite_is_told_what_to_read(project):
    text = "- {id: a, question: q, answers: &both [yes]}\n- {id: b, question: q, answers: *both}\n"
    path = project.write("cases.yaml", text)
    project.define(dataset="cases.yaml")
    correct(project, answers=["no"])

    result, is_in_use = applied(project)
    assert (path.read_text(), is_in_use) == (text, False)
    project.define(dataset=result["use"])
    assert project.sql(
        f"SELECT answers FROM cases WHERE dataset_version = '{applied(project)[0]['dataset_version']}' ORDER BY case_id"
    ) == [(["no"],), (["yes"],)]


def test_a_tag_moves_to_the_corrected_version_and_a_case_that_changed_since_is_left(project):
    project.define([{"id": "a", "question": "q", "answers": ["yes"]}])
    correct(project, answers=["stale"])
    project.define([{"id": "a", "question": "reworded", "answers": ["yes"]}])
    assert applied(project)[0]["corrected"] == 0

    project.command("dataset", "push", "cases.jsonl", "--name", "ours", "--tag", "live")
    project.define(dataset="ours@live")
    correct(project, answers=["no"])
    result, is_in_use = applied(project)
    assert (result["corrected"], result["use"], is_in_use) == (1, None, True)
