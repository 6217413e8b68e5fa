import json

import pytest
from passline.schemas.sources import DatasetSource
from pydantic import ValidationError

from support.formats import WRITERS

THEIRS = [
    {
        "Ticket": "t1",
        "User Prompt": "When?",
        "Gold": "In May, usually;\nor June",
        "Doc": "May.",
        "Tier": "gold",
        "Notes": "x",
    }
]
COLUMNS = {"id": "Ticket", "question": "User Prompt", "answers": "Gold", "context": "Doc", "vars.tier": "Tier"}
OURS = [
    {
        "id": "t1",
        "question": "When?",
        "answers": ["In May, usually;\nor June"],
        "context": [{"id": "1", "text": "May."}],
        "vars": {"tier": "gold"},
    }
]


@pytest.mark.parametrize("ending", WRITERS)
def test_mapped_columns_give_the_version_of_the_same_cases(read, ending):
    mapped = read.version(f"theirs.{ending}", WRITERS[ending](THEIRS), columns=COLUMNS, ignore=["Notes"])
    assert mapped == read.version("ours.jsonl", OURS)


def test_a_column_is_never_dropped_or_missed_silently(read):
    assert read.cases("c.jsonl", THEIRS, columns=COLUMNS)[0]["metadata"] == '{"Notes":"x"}'
    mistyped = read.refusal("c.jsonl", columns=COLUMNS | {"forbidden_claims": "Banned"}, ignore=["Notes"])
    assert "no row has a value under 'Banned'" in mistyped
    both = [THEIRS[0] | {"question": "Other?"}]
    assert "'question' is mapped to 'User Prompt' and is a column too" in read.refusal("c.jsonl", both, columns=COLUMNS)
    with pytest.raises(ValidationError, match="'prompt' is not a field"):
        DatasetSource(path="c.csv", columns={"prompt": "question"})


def test_cases_without_ids_are_named_by_what_they_ask(read):
    rows = [{"q": "A?", "a": "1"}, {"q": "B?", "a": "2"}]
    columns = {"question": "q", "answers": "a"}
    before = read.cases("c.jsonl", rows, columns=columns)
    after = read.cases("c.csv", WRITERS["csv"]([rows[1], rows[0] | {"a": "mended"}]), columns=columns)
    assert [case["input_hash"] for case in before] == [case["input_hash"] for case in after]
    assert len(read.cases("c.jsonl", [*rows, rows[0]], columns=columns)) == 2
    assert "line 1 and line 3" in read.refusal("c.jsonl", [*rows, rows[0] | {"a": "3"}], columns=columns)


def test_a_ragas_file_is_a_dataset_and_a_recording(project, read):
    sample = {
        "user_input": "When?",
        "reference": "In May",
        "reference_contexts": ["It's in May."],
        "reference_context_ids": ["d1", "d2"],
        "retrieved_contexts": ["June", "May"],
        "retrieved_context_ids": ["d9", "d1"],
        "response": "in May.",
        "category": "dates",
    }
    as_pandas_writes = WRITERS["csv"]([{"": "0"} | {name: str(value) for name, value in sample.items()}])
    assert read.version("r.csv", as_pandas_writes, format="ragas") == read.version("r.jsonl", [sample], format="ragas")

    project.define(
        dataset={"path": "r.jsonl", "format": "ragas"},
        systems={"theirs": {"type": "recorded", "path": "r.csv", "format": "ragas"}},
        checks=[{"type": "exact_match"}, {"type": "recall"}],
    )
    checks = project.evaluate("theirs").candidate.checks
    assert (checks["exact_match"].passed, checks["recall"].mean) == (1, 0.5)
    assert project.sql("SELECT category, context[1].text FROM cases") == [("dates", "It's in May.")]


def test_openai_evals_samples_may_have_text_or_named_turns_and_several_ideals(read):
    turns = [{"role": "system", "name": "example_user", "content": "1+1"}, {"role": "user", "content": "2+2"}]
    samples = [{"id": "a", "input": turns, "ideal": ["4", "four"]}, {"id": "b", "input": "List?", "ideal": '["x"]'}]
    chat, plain = read.cases("e.jsonl", samples, format="openai_evals")
    assert (json.loads(chat["messages"]), chat["answers"]) == (turns, ["4", "four"])
    assert (plain["question"], plain["answers"]) == ("List?", ['["x"]'])
