import csv
import json

from passline.lib.datasets.versions import store_dataset
from passline.schemas.sources import DatasetSource
from passline.store.store import Store

from support.services import public_data


def store(project, name, format):
    return store_dataset(Store(project.store), DatasetSource(path=str(public_data("formats") / name), format=format))


def json_lines(name):
    return [json.loads(line) for line in (public_data("formats") / name).read_text("utf-8").splitlines()]


def test_deepevals_csv_and_json_hold_the_same_cases_and_their_own_outputs(project):
    assert store(project, "deepeval-goldens.csv", "deepeval") == store(project, "deepeval-goldens.json", "deepeval")

    path = public_data("formats") / "deepeval-goldens.json"
    goldens = json.loads(path.read_text("utf-8"))
    project.define(
        dataset={"path": str(path.with_suffix(".csv")), "format": "deepeval"},
        systems={"theirs": {"type": "recorded", "path": str(path), "format": "deepeval"}},
    )
    project.evaluate("theirs")
    found = project.sql(
        "SELECT question, answers[1], [p.text FOR p IN context], "
        "coalesce(try(output ->> 'answer'), output) FROM cases JOIN outputs USING (case_id)"
    )
    assert sorted(found) == sorted(
        (g["input"], g["expected_output"], g["context"], g["actual_output"])
        for g in goldens[:14]  # the last is a repeat
    )


def test_ragas_questions_and_answers_are_read_whole_and_the_damaged_row_is_named(project, caplog):
    store(project, "ragas-qa.csv", "ragas")
    assert "line 102: cell 3 has no header" in caplog.text
    with (public_data("formats") / "ragas-qa.csv").open(encoding="utf-8") as file:
        expected = [
            (row["question"], [row["expected_answer"]] if row["expected_answer"] else None)
            for row in csv.DictReader(file)
        ]
    assert sorted(project.sql("SELECT question, answers FROM cases")) == sorted(expected)


def test_openai_evals_samples_become_conversations(project):
    store(project, "openai-evals.jsonl", "openai_evals")
    found = [
        (json.loads(messages), answers) for messages, answers in project.sql("SELECT messages, answers FROM cases")
    ]
    samples = json_lines("openai-evals.jsonl")
    assert len(found) == len(samples) == 50
    assert all((sample["input"], [sample["ideal"]]) in found for sample in samples)


def test_openai_batch_output_gives_each_reply_with_its_usage(project):
    bodies = {line["custom_id"]: line["response"]["body"] for line in json_lines("openai-batch-output.jsonl")}
    path = str(public_data("formats") / "openai-batch-output.jsonl")
    project.define(
        [
            {"id": id, "question": "?", "answers": [body["choices"][0]["message"]["content"]]}
            for id, body in bodies.items()
        ],
        {"batch": {"type": "recorded", "path": path, "format": "openai_batch"}},
    )

    assert project.evaluate("batch").candidate.passed == 40
    assert sorted(project.sql("SELECT case_id, input_tokens, output_tokens, reply_model FROM outputs")) == sorted(
        (id, body["usage"]["prompt_tokens"], body["usage"]["completion_tokens"], body["model"])
        for id, body in bodies.items()
    )
