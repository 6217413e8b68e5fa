"""LLMBar's pairs, labelled by its authors, with three judges' recorded replies."""

import gzip
import json

import pytest
from passline.flows import calibrate

from support.services import public_data

_PLACES = {"Output (a)": "A", "Output (b)": "B"}


def pairs_judged_by(judge):
    return json.loads(gzip.decompress((public_data("llmbar") / f"{judge}.result.json.gz").read_bytes()))


@pytest.mark.parametrize(
    ("judge", "published", "admitted"), [("GPT-4", (95, 96, 93, 95), True), ("ChatGPT", (80, 83, 67, 71), False)]
)
def test_a_preference_gives_the_published_counts(project, judge, published, admitted):
    labels, replies = [], []
    for id, pair in enumerate(pairs_judged_by(f"{judge}_Vanilla")):
        answers = {"answer_a": pair["output_1"], "answer_b": pair["output_2"]}
        labels.append({"id": id, "question": pair["input"], "label": "ab"[pair["label"] - 1], **answers})
        # The place that the judge named, and not the data's `winner`, so that undoing the swap is Passline's work.
        for order, key in (("ab", "swap = False"), ("ba", "swap = True")):
            replies.append(
                {"id": f"{id}/{order}", "output": {"verdict": _PLACES[pair["results"][0][key]["completion"][0]]}}
            )
    project.write("replies.jsonl", replies)
    project.define(checks=[{"type": "preference", "judge": {"type": "recorded", "path": "replies.jsonl"}}])
    found = calibrate.fn(
        project.suite, project.write("labels.jsonl", labels), store=project.store, labelled_by="LLMBar's authors"
    )

    counts = (
        found.pairs.right_in_order,
        found.pairs.right_swapped,
        found.pairs.right_in_both,
        found.pairs.orders_agree,
    )
    assert [(each.count, each.total) for each in counts] == [(number, 100) for number in published]
    assert (found.admitted, found.model_labelled) == (admitted, False)


def test_a_scale_gives_the_published_share_of_higher_scores_that_are_right(project):
    pairs, outputs, replies = pairs_judged_by("GPT-4_Rating"), {"better": {}, "worse": {}}, []
    project.define([{"id": id, "question": pair["input"]} for id, pair in enumerate(pairs)])
    for id, pair in enumerate(pairs):
        for system, number in (("better", pair["label"]), ("worse", 3 - pair["label"])):
            outputs[system][id] = {"answer": pair[f"output_{number}"]}
            replies.append({"id": f"{system}/{id}", "output": {"score": pair["results"][0][f"score_{number}"][0]}})
    for system, answers in outputs.items():
        project.record(system, answers)
    project.write("replies.jsonl", replies)
    judge = {"type": "recorded", "path": "replies.jsonl"}
    project.define(
        checks=[{"type": "judge", "criteria": "Follows the instruction.", "scale": [0, 9], "min": 5, "judge": judge}]
    )
    result = project.evaluate("better", "worse")

    # As published, a tie or a missing score counts half.
    assert project.sql(f"""
        SELECT count(*), sum(coalesce(sign(better.score - worse.score), 0) + 1) / 2
        FROM grades AS better JOIN grades AS worse USING (case_id, check_name)
        WHERE check_name = 'judge' AND better.run_id = '{result.candidate.run_id}' AND worse.run_id = '{result.baseline.run_id}'
    """) == [(100, 92)]
