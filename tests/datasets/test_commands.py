import json

import pytest
from passline.lib.datasets import lookalikes
from passline.lib.datasets.differences import diff_datasets
from passline.lib.datasets.inspection import check_dataset
from passline.lib.datasets.names import find_version, list_versions
from passline.lib.datasets.versions import push_dataset
from passline.schemas.errors import InputError
from passline.schemas.sources import DatasetSource

from support.project import yes_cases


def ids(found):
    return [case["id"] for case in found.cases]


def test_a_tag_moves_and_a_version_stays(project, read):
    first = push_dataset(read.store, read.source("c.jsonl", yes_cases(1)), "shop", ["prod", "v1"])["dataset_version"]
    second = push_dataset(read.store, read.source("c.jsonl", yes_cases(2)), "shop", ["prod"])["dataset_version"]
    push_dataset(read.store, DatasetSource(stored="shop@v1"), "shop", ["old"])

    found = [find_version(read.store, f"shop@{which}") for which in ("v1", "old", first, first[:6], "prod", "latest")]
    assert found == [first] * 4 + [second] * 2
    assert [(row["cases"], row["tags"]) for row in list_versions(read.store, "shop")] == [
        (2, ["latest", "prod"]),
        (1, ["old", "v1"]),
    ]
    assert project.sql("SELECT name, dataset_version FROM dataset_tags WHERE tag = 'prod'") == [("shop", second)]

    project.define(dataset="shop@v1")
    project.record("app", {"c000": "yes"})
    result = project.evaluate("app")
    assert (result.verdict, result.candidate.dataset_version) == ("pass", first)


def test_unknown_and_unfit_names_are_refused(read):
    source = read.source("c.jsonl", yes_cases(1))
    push_dataset(read.store, source, "shop", ["prod"])
    for reference, message in [
        ("shpo@prod", "did you mean 'shop'"),
        ("shop@prd", "did you mean 'prod'"),
        ("0" * 16, "no dataset version"),
    ]:
        with pytest.raises(InputError, match=message):
            find_version(read.store, reference)
    for name, tag in [("../up", "a"), ("shop", "a/b"), ("shop", "0" * 16), ("shop", "v.csv")]:
        with pytest.raises(InputError, match=r"The (name|tag)"):
            push_dataset(read.store, source, name, [tag])
    assert DatasetSource.model_validate("cases@2.jsonl").path == "cases@2.jsonl"


def test_a_diff_tells_new_questions_from_new_labels_and_hides_held_out_cases(read):
    old = [*yes_cases(4), {"id": "secret", "question": "?", "split": "holdout"}]
    new = [
        old[0],
        old[1] | {"question": "other"},
        old[2] | {"relevant_ids": ["d"], "group": "g"},
        {"id": "fresh", "question": "?"},
        old[4] | {"answers": ["x"]},
        {"id": "secret too", "question": "?", "split": "holdout"},
    ]
    found = diff_datasets(read.store, read.source("old.jsonl", old), read.source("new.jsonl", new))

    assert (ids(found.added), ids(found.removed), found.unchanged) == (["fresh"], ["c003"], 1)
    assert found.reworded.cases == [{"id": "c001", "fields": ["question"]}]
    assert found.relabelled.cases == [{"id": "c002", "fields": ["relevant_ids", "group"]}]
    assert [(kind.count, kind.held_out) for kind in (found.added, found.relabelled)] == [(2, 1), (2, 1)]
    assert "secret" not in found.model_dump_json()


def test_check_finds_contradictions_and_labels_that_no_source_states(read):
    context = [{"id": "p", "text": "Refunds take 114 days."}, {"id": "q", "text": "E-mail US: it's FREE"}]
    labels = {
        "sound": {
            "context": context,
            "required_facts": [["gratis", "free"], "email us"],
            "answers": ["114 days"],
            "reviewed_by": "b",
        },
        "no-sources": {
            "required_facts": ["14 days"],
            "forbidden_claims": ["4 days"],
            "labelled_by": "a",
            "reviewed_by": ["a", "b"],
        },
        "number": {"context": context, "required_facts": ["14 days", "free"], "labelled_by": "a", "reviewed_by": "a"},
        "across": {"context": context, "answers": ["days e-mail"], "category": "x"},
        "scope": {"relevant_ids": {"p": 1, "q": 0}, "allowed_ids": []},
        "both": {"required_facts": ["not Refundable"], "forbidden_claims": ["refundable"]},
        "answer": {"answers": ["30 days"], "forbidden_claims": ["30 days"]},
    }
    report = check_dataset(
        read.store, read.source("c.jsonl", [{"id": id, "question": id, **rest} for id, rest in labels.items()])
    )

    assert report.verdict == "fail"
    assert {case["id"]: case["reason"] for case in report.findings["contradictions"].cases} == {
        "scope": "relevant but not in allowed_ids: p",
        "both": "required and forbidden: not Refundable",
        "answer": "accepted as an answer and forbidden: 30 days",
    }
    assert report.findings["unsupported_facts"].cases == [{"id": "number", "reason": '"14 days"'}]
    assert ids(report.findings["unsupported_answers"]) == ["across"]
    assert set(ids(report.findings["unreviewed"])) == labels.keys() - {"sound", "no-sources"}
    assert [(row["value"], row["cases"]) for row in report.coverage["category"]] == [(None, 6), ("x", 1)]


@pytest.mark.parametrize("large", [False, True])
def test_check_finds_duplicates_across_splits_and_only_counts_the_held_out(read, monkeypatch, large):
    if large:
        monkeypatch.setattr(lookalikes, "_ALL_PAIRS_UP_TO", 0)
    asked = [
        ("same-1", "dev", "How long do refunds take?", {}),
        ("same-2", "regression", "how long do  REFUNDS take", {}),
        ("typo-1", "dev", "Can I return a gift card by post?", {}),
        ("typo-2", "challenge", "an I return a gift card by post?", {}),
        ("group-1", "dev", "Where is my parcel?", {"group": "g"}),
        ("group-2", "challenge", "Track an order", {"group": "g"}),
        ("within-1", "dev", "Do you ship abroad?", {}),
        ("within-2", "dev", "Do you ship abroad?", {}),
        ("policy-1", "dev", "What is the limit?", {"context": [{"id": "p", "text": "7"}]}),
        ("policy-2", "regression", "What is the limit?", {"context": [{"id": "p", "text": "14"}]}),
        ("leak", "dev", "Who pays customs?", {"reviewed_by": "b"}),
        ("secret", "holdout", None, {"messages": [{"role": "user", "content": "Who pays customs?"}]}),
    ]
    source = read.source(
        "c.jsonl", [{"id": id, "split": split, "question": text, **rest} for id, split, text, rest in asked]
    )
    report = check_dataset(read.store, source)

    duplicates = report.findings["duplicates"]
    assert (ids(duplicates), duplicates.count, duplicates.held_out) == (
        ["group-1", "group-2", "same-1", "same-2"],
        6,
        2,
    )
    assert ids(report.findings["near_duplicates"]) == ["policy-1", "policy-2", "typo-1", "typo-2"]
    assert report.every_pair_compared is not large
    assert "secret" not in report.model_dump_json() and "leak" not in report.model_dump_json()


def test_the_commands_push_list_diff_and_check_without_prefect(project):
    project.write("shop.csv", "Key,Prompt\na,Why?\n")
    secret = {"id": "secret", "question": "why", "split": "holdout"}
    project.define([{"id": "a", "question": "Why?", "category": "\x1b[2J"}, secret])

    pushed = project.command(
        "dataset", "push", "shop.csv", "--tag", "v1", "--column", "id=Key", "--column", "question=Prompt", "--json"
    )
    assert [json.loads(pushed.stdout)] == json.loads(project.command("dataset", "list", "--json").stdout)
    diff = project.command("dataset", "diff", "shop@v1", "suite.yaml")
    assert (diff.returncode, "a: category" in diff.stdout, "secret" in diff.stdout) == (0, True, False)

    checked = project.cli("dataset", "check", "suite.yaml", "--reveal", PYTHONPROFILEIMPORTTIME="1")
    assert (checked.returncode, "a: asks the same as secret (holdout)" in checked.stdout) == (1, True)
    assert "\x1b" not in checked.stdout
    assert "duckdb" in checked.stderr and " prefect\n" not in checked.stderr
    assert "'case_id': 'secret', 'revealed_at'" in project.stored_text()
