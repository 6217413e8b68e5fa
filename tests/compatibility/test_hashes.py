"""hashed/hashes.json is what the first release made of the files beside it. None of them ever changes."""

import json

from passline.lib.datasets.versions import store_dataset
from passline.lib.judges.judge import judges_of
from passline.lib.suites.loading import load_suite
from passline.lib.suites.resolving import resolve_named
from passline.schemas.judges import Rubric
from passline.schemas.sources import DatasetSource
from passline.schemas.tables.datasets import CASES
from passline.schemas.values import in_use
from passline.store.store import Store

from support.released import FIXTURES

FOLDER = FIXTURES / "hashed"
SOURCES = {
    "cases.jsonl": {},
    "sheet.csv": {"columns": {"id": "Ticket", "question": "Asked", "answers": "Gold", "vars.plan": "Plan"}},
    "topics.qrels": {"format": "trec"},
    "ragas.jsonl": {"format": "ragas"},
}


def released(kind):
    return json.loads((FOLDER / "hashes.json").read_text())[kind]


def dataset_hashes(store):
    found = {}
    for name, settings in SOURCES.items():
        version = store_dataset(store, DatasetSource(path=str(FOLDER / name), **settings))
        cases = {row["case_id"]: row["input_hash"] for row in store.read_rows(CASES, dataset_version=version)}
        found[name] = {"version": version, "input_hashes": cases}
    return found


def system_hashes():
    file = load_suite(FOLDER)
    systems = [resolve_named(file, name) for name in file.systems]
    return {system.name: {"settings": system.settings_hash, "prompt": system.versions.prompt} for system in systems}


def judge_hashes():
    judges = judges_of(load_suite(FOLDER).suite)
    return {name: {"judge": judge.version, "rubric": judge.rubric_version} for name, judge in judges.items()}


def test_a_dataset_file_keeps_its_version_and_input_hashes(tmp_path):
    assert dataset_hashes(Store(tmp_path)) == released("datasets")


def test_a_system_keeps_the_hash_by_which_its_run_is_resumed(monkeypatch):
    monkeypatch.setenv("SEARCH_KEY", "any")
    assert system_hashes() == released("systems")


def test_a_judge_keeps_the_version_that_its_calibration_and_replies_are_filed_under():
    assert judge_hashes() == released("judges")


def test_a_new_optional_field_counts_only_while_it_is_used():
    class Grown(Rubric):
        scale: list[int] | None = None

    was = {"sources": "context", "instructions": "Be fair."}
    assert in_use(Grown(instructions="Be fair."), "sources") == was
    assert in_use(Grown(instructions="Be fair.", scale=None), "sources") == was
    assert in_use(Grown(instructions="Be fair.", scale=[1, 5]), "sources") == was | {"scale": [1, 5]}
