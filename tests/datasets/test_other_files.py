"""Files as other tools and public benchmarks write them."""

import json
import logging
from datetime import date

import pytest
from passline.lib.datasets.versions import store_dataset
from passline.lib.readers.cells import items_in, structure_in
from passline.lib.readers.near_misses import meant_field
from passline.schemas.errors import InputError
from passline.schemas.sources import DatasetSource
from pydantic import ValidationError

from support.endpoint import completion
from support.formats import WRITERS, as_parquet, workbook


def picked(rows, *fields):
    return [tuple(row[field] for field in fields) for row in rows]


@pytest.mark.parametrize("ending", WRITERS)
def test_paths_lead_into_objects_lists_and_cells_of_json(read, ending):
    row = {"key": "a", "Inputs": {"question": "When?", "tier": "gold"}, "gold": [{"text": "May"}], "said": "x\ny;"}
    columns = {"id": "key", "question": "Inputs.question", "answers": "gold[0].text", "required_facts": "said"}
    version = read.version(f"c.{ending}", WRITERS[ending]([row]), columns=columns, separators={"required_facts": ";"})
    ours = {"id": "a", "question": "When?", "answers": ["May"], "required_facts": ["x", "y"]}
    assert version == read.version("ours.jsonl", [ours | {"metadata": {"Inputs": {"tier": "gold"}}}])


def test_a_column_named_like_a_path_is_that_column(read):
    content = "id,question,Gold,Gold.1\na,?,x,y\nb,?,x,\n"
    found = read.cases("c.csv", content, columns={"id": "id", "answers": "Gold.1"})
    assert picked(found, "answers") == [(["y"],), (None,)]


@pytest.mark.parametrize(
    ("row", "settings", "message"),
    [
        ({"a": {"x": 1}}, {"columns": {"answers": "a.y"}}, "no row has a value under 'a.y'; did you mean 'a.x'?"),
        ({"a": "plain"}, {"columns": {"answers": "a.y"}}, "line 1: a.y: expected an object with 'y', and found text"),
        ({"a": [{"y": 1}, {}]}, {"columns": {"answers": "a[*].y"}}, "item 2 of the list has nothing there"),
        ({"answers": " ; "}, {"separators": {"answers": ";"}}, "line 1: answers: has nothing but ';'"),
        ({"answers": "6"}, {"extract": {"answers": "#### (.+)"}}, "line 1: answers: has no text that matches"),
        ({"c": [["t", ["s"]]]}, {"columns": {"context": "c"}}, 'context.id: "c[*][0]"'),
        ({"labels": {"forbidden_claims": ["x"]}}, {}, "unknown key 'labels.forbidden_claims'"),
        ({"metadata": {"forbidden_claims": ["x"]}}, {}, "reads 'forbidden_claims' there"),
        ({"l": {"Ban": ["x"]}}, {"columns": {"forbidden_claims": "l.ban"}}, "has 'Ban' where 'ban' is mapped"),
        ({"forbiden_claims": ["x"]}, {"ignore": ["*"]}, "did you mean 'forbidden_claims'?"),
        ({"question": None, "vars": {"a": 1}}, {"columns": {"question": "question"}}, "there is nothing under"),
        ({}, {"rows": "data"}, "'rows' names a list inside a JSON or YAML document"),
    ],
)
def test_a_mapping_that_would_lose_a_label_is_refused(read, row, settings, message):
    assert message in read.refusal("c.jsonl", [{"id": "a", "question": "?", **row}], **settings)


def test_a_setting_that_could_do_nothing_is_refused():
    for settings in (
        {"separators": {"question": ";"}}, {"extract": {"anwsers": "."}}, {"extract": {"answers": "(a)(b)"}},
        {"columns": {"context.id": "x"}}, {"columns": {"answers.x": "x"}}, {"format": "squad", "rows": "data"},
    ):  # fmt: skip
        with pytest.raises(ValidationError):
            DatasetSource(path="c.json", **settings)


def test_what_looks_like_a_field_is_told_from_a_further_column():
    def meant(names):
        deciding = ["answers", "expected", "required_facts", "forbidden_claims", "behavior", "critical", "split"]
        return [
            meant_field(name, deciding, ["id", "question", "context", "scope", "category", "tags"]) for name in names
        ]

    misses = ["Forbidden Claims", "forbiddenClaim", "forbidden", "forbidden_words", "facts", "gold_answer", "Answer"]
    assert all(meant([*misses, "expected_output", "is_critical", "behaviour", "spilt", "categories", "tag", "qestion"]))
    assert not any(
        meant(["Notes", "score", "idx", "user_id", "answer_relevancy", "context_recall", "question_type", "备注"])
    )


def test_further_columns_are_kept_whatever_they_hold_and_named_on_every_run(read, caplog):
    sample = {
        "user_input": "?",
        "response": "!",
        "faithfulness": 0.5,
        "answer_relevancy": [float("nan")],
        "day": date.max,
    }
    source = read.source("r.parquet", as_parquet([sample]), format="ragas")
    with caplog.at_level(logging.WARNING, "passline"):
        assert store_dataset(read.store, source) == store_dataset(read.store, source)
    assert caplog.text.count("no built-in check: faithfulness, answer_relevancy, day.") == 2
    (case,) = read.cases("r.parquet", format="ragas")
    assert json.loads(case["metadata"]) == {"faithfulness": 0.5, "answer_relevancy": [None], "day": "9999-12-31"}
    sheet = workbook([["Ask", "Added", "Email"], ["?", date(2026, 3, 4), "a@b.example"]])
    assert (
        read.cases("c.xlsx", sheet, columns={"question": "Ask"}, ignore=["email"])[0]["metadata"]
        == '{"Added":"2026-03-04"}'
    )


def test_metadata_reaches_a_check_and_neither_a_system_nor_a_report(project, endpoint):
    endpoint.reply = lambda request: completion("yes")
    project.write("own.sql", "SELECT case_id, trial, metadata ->> 'Notes' IS NULL AS passed FROM outputs")
    project.define(
        [{"id": "a", "vars": {"topic": "tea"}, "Notes": "call Mrs Quill"}],
        {
            "app": {"type": "http", "url": endpoint.url},
            "model": {"type": "openai", "base_url": endpoint.url, "model": "m", "prompt": "On {{ vars.topic }}"},
        },
        checks=[{"type": "sql", "file": "own.sql"}],
    )
    assert project.evaluate("model", "app").candidate.failed == 1
    bodies = [request.body for request in endpoint.requests]
    assert [{"role": "user", "content": "On tea"}] in [body.get("messages") for body in bodies]
    reports = [
        path.read_text()
        for path in project.folder.glob("store/**/*")
        if path.suffix in (".html", ".md", ".json", ".xml")
    ]
    assert reports
    assert "Quill" not in f"{bodies}{reports}"


def test_a_recordings_further_columns_are_named_and_a_lookalike_of_error_is_refused(read, caplog):
    row = {"id": "a", "reply": {"text": "yes"}, "Fault": "late"}
    assert picked(read.outputs("o.jsonl", [row], columns={"output": "reply.text"}), "output") == [("yes",)]
    assert "left out: Fault." in caplog.text
    assert "no row has a value under 'Falt'" in read.refusal("o.jsonl", None, "outputs", columns={"error": "Falt"})
    assert "did you mean 'error'?" in read.refusal("o.jsonl", [row | {"error_message": "late"}], "outputs")


def test_rows_without_ids_meet_their_cases_by_what_they_ask(read):
    rows = [{"input": ask, "target": gold, "model": {"said": gold}} for ask, gold in ("A1", "B2", "A3", "B2")]
    settings = {"rows": "run.outputs", "repeats": "keep", "ignore": ["*"]}
    document = json.dumps({"run": {"outputs": rows}})
    cases = read.cases("c.json", document, columns={"question": "input", "answers": "target"}, **settings)
    reordered = json.dumps({"run": {"outputs": [rows[1], rows[3], rows[0], rows[2]]}})
    columns = {"question": "input", "output": "model.said"}
    outputs = read.outputs("o.json", reordered, columns=columns, **settings | {"ignore": ["model.x", "*"]})
    assert len(cases) == 4
    assert [(case["case_id"], *case["answers"]) for case in cases] == picked(outputs, "case_id", "output")
    assert "write dataset: {path: …, rows: outputs}" in read.refusal("c.json", json.dumps({"outputs": rows}))


def test_merging_repeats_never_hides_a_second_label(read):
    rows = [{"id": "a", "question": "?"}] * 2
    assert len(read.cases("c.jsonl", rows, repeats="merge")) == 1
    assert "the id 'a' is on" in read.refusal("c.jsonl", [*rows, rows[0] | {"critical": True}], repeats="merge")


def test_a_stray_quote_that_swallows_rows_names_its_line(read, caplog):
    rows = ["id,question,answers", "a,Fine?,x", 'b,"Smart TVs,x', "c,Other?,y", 'd,Is it 24",z']
    assert 'c.tsv, line 3: a " opens a cell that runs over 3 lines' in read.refusal(
        "c.tsv", "\n".join(rows).replace(",", "\t")
    )
    assert len(read.cases("c.tsv", 'id\tquestion\na\t"def f():\n\treturn 1"\n')) == 1
    assert not caplog.text
    read.cases("c.csv", "\n".join(rows))
    assert 'c.csv, line 3: a " opens a cell' in caplog.text


def test_numpys_lists_are_read_and_what_is_unclear_is_not():
    for text, items in {
        "['a' 'b']": ["a", "b"],
        """["it's, so" 'a b'\n 'c']""": ["it's, so", "a b", "c"],
        "[ 1 20]": [1, 20],
        "[{'id': 'a', 'of': array(['x', 'y'], dtype=object)} {'id': np.str_('b')}]": [
            {"id": "a", "of": ["x", "y"]},
            {"id": "b"},
        ],
        "[u'a', u'b']": ["a", "b"],
    }.items():
        assert structure_in("f", text) == items
    for text in ("['a' 'b' ... 'z']", "['it''s']", "[14 000]", "[1,000]", "[14 days]"):
        with pytest.raises(InputError):
            structure_in("f", text)


def test_a_markdown_table_is_one_passage(read):
    table = "Fees\n| Item | Fee |\n|---|:-:|\n| Tent | 5 |\n| Rope | 2 |"
    sheet = WRITERS["csv"]([{"input": "?", "context": table}])
    assert read.cases("d.csv", sheet, format="deepeval")[0]["context"] == [{"id": "1", "text": table}]
    for passages in (["a", table, "b"], ["a", table[5:], table[5:], "b\nc"], ["x | y\n--- | ---\n1 | 2", "b"]):
        assert items_in("context", "|".join(passages), "|") == passages


def test_a_tools_retrieved_passages_are_the_outputs(read):
    samples = [
        {"id": "a", "user_input": "?", "response": "May", "retrieved_contexts": ["In May."]},
        {
            "id": "b",
            "user_input": "?",
            "response": "May",
            "retrieved_contexts": ["In May."],
            "retrieved_context_ids": ["d"],
        },
        {"id": "c", "user_input": "?", "response": '{"days": 1}', "retrieved_contexts": ["In May."]},
    ]
    assert [json.loads(row["output"]) for row in read.outputs("r.jsonl", samples, format="ragas")] == [
        {"answer": "May", "retrieved": [{"id": "retrieved-1", "text": "In May."}]},
        {"answer": "May", "retrieved": [{"id": "d", "text": "In May."}]},
        {"days": 1},
    ]


def test_beirs_queries_get_their_judgments_and_an_edit_of_those_is_seen(project, read, caplog):
    project.write("queries.jsonl", [{"_id": id, "text": "?", "metadata": {}} for id in ("1", "2")])
    header = "query-id\tcorpus-id\tscore\n"
    settings = {
        "columns": {"id": "_id", "question": "text"},
        "qrels": str(project.write("q.tsv", f"{header}1\td\t2\n")),
    }
    assert picked(read.cases("queries.jsonl", **settings), "case_id", "judgments", "metadata") == [
        ("1", [{"id": "d", "grade": 2}], None)
    ]
    assert "left out 1 row that" in caplog.text
    store_dataset(read.store, source := read.source("queries.jsonl", **settings))
    project.write("q.tsv", f"{header}1\td\t2\n9\td\t1\n")
    with pytest.raises(InputError, match=r"judges 1 topic that \S+ lacks: 9"):
        store_dataset(read.store, source)


def test_hotpotqas_two_layouts_give_the_same_cases(read):
    def version(context, facts, ids, texts, relevant):
        row = {"id": "a", "question": "?", "context": context, "supporting_facts": facts}
        columns = {"context.id": ids, "context.text": texts, "relevant_ids": relevant}
        return read.version("h.jsonl", [row], columns=columns, ignore=["*"])

    ours = {"id": "a", "question": "?", "context": [{"id": "Tea", "text": "One. Two."}], "relevant_ids": ["Tea"]}
    paths = "context[*][0]", "context[*][1]", "supporting_facts[*][0]"
    exported = {"title": ["Tea"], "sentences": [["One.", " Two."]]}, {"title": ["Tea", "Tea"], "sent_id": [0, 1]}
    assert (
        version([["Tea", ["One.", " Two."]]], [["Tea", 0], ["Tea", 1]], *paths)
        == version(*exported, "context.title", "context.sentences", "supporting_facts.title")
        == read.version("ours.jsonl", [ours])
    )


def test_the_commands_take_the_suites_keys_as_flags(project):
    project.write("sums.json", json.dumps({"test": [{"q": "2*3?", "a": "2*3=6\n#### 6", "tags": "x/y"}] * 2}))
    flags = ["--rows", "test", "--column", "question=q", "--column", "answers=a", "--extract", "answers=#### (.+)"]
    done = project.command("dataset", "push", "sums.json", *flags, "--separator", "tags=/", "--repeats", "keep")
    assert done.returncode == 0, done.stderr
    assert project.sql("SELECT answers, tags FROM cases") == [(["6"], ["x", "y"])] * 2
