import gzip
import json
import random

import pytest
import pytrec_eval
from passline.lib.readers import trec

MEASURES = {
    "recip_rank": {"type": "reciprocal_rank"},
    "map": {"type": "average_precision"},
    "P_3": {"type": "precision", "k": 3},
    "recall_3": {"type": "recall", "k": 3},
    "ndcg_cut_3": {"type": "ndcg", "k": 3},
}


def evaluate(project, qrels, run):
    project.write("qrels", qrels)
    project.write("run", run)
    project.define(
        dataset={"path": "qrels", "format": "trec"},
        systems={"run": {"type": "recorded", "path": "run", "format": "trec"}},
        checks=[{"name": name, **check} for name, check in MEASURES.items()],
    )
    result = project.evaluate("run")
    return result, {
        (topic, name): score for topic, name, score in project.sql("SELECT case_id, check_name, score FROM grades")
    }


def test_ties_go_to_the_later_id_and_a_query_without_results_stays_in_the_mean(project):
    result, scores = evaluate(
        project, "tied 0 d1 1\nabsent 0 d1 1\n", "".join(f"tied Q0 d{n} {n} 1.0 x\n" for n in (1, 2, 3))
    )

    assert [scores["tied", name] for name in ("recip_rank", "map", "ndcg_cut_3")] == pytest.approx([1 / 3, 1 / 3, 0.5])
    assert {scores["absent", name] for name in MEASURES} == {0}
    assert result.candidate.checks["recip_rank"].mean == pytest.approx(1 / 6)


def test_shuffled_runs_with_many_ties_score_as_in_pytrec_eval(project):
    chance, documents = random.Random(1), ["d1", "d10", "d2", "D3", "é", "007", "7", 'a"b']
    qrels = [
        f"{topic} 0 {name} {chance.randint(-1, 3) if n else 1}"
        for topic in range(200)
        for n, name in enumerate(chance.sample(documents, 4))
    ]
    run = [
        f"{topic}\tQ0 {name}  0 {chance.choice(['-1', '2', '10', '1e1', '.5'])} x"
        for topic in range(200)
        for name in chance.sample(documents, 5)
    ]
    chance.shuffle(run)
    _, scores = evaluate(project, "\n".join(qrels), "\n".join(run))

    expected = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), set(MEASURES)).evaluate(
        pytrec_eval.parse_run(run)
    )
    flat = {(topic, name): score for topic, by_name in expected.items() for name, score in by_name.items()}
    assert len(flat) == 1000
    assert {key: scores[key] for key in flat} == pytest.approx(flat)


def test_qrels_give_the_version_and_rows_of_the_same_cases_in_jsonl(read):
    judged = {"007": {"b": 2, "B": 0, "é": -1, 'a\\"/\x7f': 1, "😀": 1, "\uffee": 1}, 'q"退': {"x": 0}}
    lines = [f" {topic}\t0  {name} {grade}" for topic, grades in judged.items() for name, grade in grades.items()]
    qrels = gzip.compress(("\ufeff# judged\r\n\r\n" + "\r\n".join([*lines[::-1], lines[0]])).encode())
    cases = [{"id": topic, "question": topic, "relevant_ids": grades} for topic, grades in judged.items()]

    assert read.version("qrels.gz", qrels, format="trec") == read.version("cases.jsonl", cases)
    for from_qrels, from_jsonl in zip(read.cases("qrels.gz", format="trec"), read.cases("cases.jsonl"), strict=True):
        assert from_qrels | {"place": from_jsonl["place"]} == from_jsonl


@pytest.mark.parametrize(
    ("reading", "content", "message"),
    [
        ("cases", "1 0 a 1\n\n1 a 1\n", "f, line 3: has 3 fields, and a line of a TREC qrels file has 4"),
        ("cases", "1 Q0 a 1 0.5 run\n", "line 1: has 6 fields"),
        ("cases", "1 0 a 1\n1 0 b 0.5\n", "line 2: the grade '0.5' is not a whole number"),
        ("cases", "1 0 a 1\n1 0 b 1\n1 0 a 0\n", "lines 1 and 3 give 'a' two grades for topic '1'"),
        ("cases", "# nothing\n", "f has no cases"),
        ("outputs", "1 Q0 a 1 1 x\n1 Q0 b 2 nan x\n", "line 2: the score 'nan' is not a number"),
        ("outputs", "1 Q0 a 1 0,5 x\n", "line 1: the score '0,5' is not a number"),
        ("outputs", "1 0 a 1\n", "line 1: has 4 fields"),
        ("outputs", "", "f has no outputs"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(read, reading, content, message):
    assert message in read.refusal("f", content, reading, format="trec")


def test_lines_are_whole_and_counted_across_blocks(read, monkeypatch):
    monkeypatch.setattr(trec, "_BLOCK_CHARACTERS", 25)
    run = "".join(f"t Q0 d{n} 0 {-n} x\n" + "\n" * (n % 2) for n in range(40))
    assert json.loads(read.outputs("f", run, format="trec")[0]["output"]) == {"retrieved": [f"d{n}" for n in range(40)]}
    assert "line 61:" in read.refusal("f", run + "cut", "outputs", format="trec")
