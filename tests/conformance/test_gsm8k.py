import gzip
import json

from support.services import public_data

PUBLISHED = {"6b_finetuning": 286, "6b_verification": 515, "175b_finetuning": 458, "175b_verification": 742}


def test_number_gives_every_label_of_gsm8k(project):
    path = public_data("gsm8k") / "example_model_solutions.jsonl.gz"
    file = {"path": str(path), "ignore": ["*"]}
    project.define(
        dataset=file | {"columns": {"question": "question", "answers": "ground_truth"}},
        systems={
            name: file | {"type": "recorded", "columns": {"question": "question", "output": f"{name}.solution"}}
            for name in PUBLISHED
        },
        checks=[{"type": "number"}],
    )

    assert {name: project.evaluate(name).candidate.passed for name in PUBLISHED} == PUBLISHED
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        right = {
            (name, row["question"]) for row in map(json.loads, lines) for name in PUBLISHED if row[name]["is_correct"]
        }
    passed = "SELECT system, question FROM results WHERE outcome = 'pass'"
    assert set(project.sql(passed)) == right
