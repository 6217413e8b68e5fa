import gzip
import json
import re

from support.services import public_data

EACH_SOURCE = "SELECT case_id, trial, false AS passed, to_json(citations)::VARCHAR AS reason FROM outputs"


def test_expertqa_markers_are_read_and_only_the_faulty_answers_fail(project):
    with gzip.open(public_data("expertqa") / "rand_val.jsonl.gz", "rt", encoding="utf-8") as lines:
        answers = [answer for line in lines for answer in json.loads(line)["answers"].values()]
    outputs = {
        f"a{number:03}": {
            "answer": answer["answer_string"],
            "retrieved": [f"page{place}#0" for place, _ in enumerate(answer["attribution"], 1)],
        }
        for number, answer in enumerate(answers)
    }
    project.write("cited.sql", EACH_SOURCE)
    project.define(
        [{"id": id, "question": id} for id in outputs],
        output={"citations": "inline", "document_id": "^[^#]+"},
        checks=[{"type": "citations", "match": "within"}, {"type": "sql", "file": "cited.sql"}],
    )
    project.record("app", outputs)
    project.evaluate("app")

    numbers = {id: re.findall(r"\[(\d+)\]", output["answer"]) for id, output in outputs.items()}
    assert (len(outputs), sum(map(len, numbers.values()))) == (217, 1334)
    read = project.sql("SELECT case_id, reason FROM grades WHERE check_name = 'sql'")
    assert {id: [cited.removeprefix("page") for cited in json.loads(ids)] for id, ids in read} == {
        id: list(dict.fromkeys(found)) for id, found in numbers.items()
    }
    assert any("[EMIM][TfO]" in output["answer"] for output in outputs.values())
    assert project.sql("SELECT reason FROM grades WHERE check_name = 'citations' AND outcome <> 'pass' ORDER BY 1") == [
        ("answers without citing a source",),
        ("answers without citing a source",),
        ("the marker [49, 50] points at no source",),
    ]
