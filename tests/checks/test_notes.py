"""What a run is told besides its grades: settings with no effect, and outputs that were not read as meant."""

import pytest
from passline.flows.plain.regrade import grade
from passline.lib.checks.grader import Grader
from passline.lib.comparison.grading_notes import grading_notes
from passline.schemas.plans import GradedRun
from passline.schemas.suite import Suite
from passline.store.runs import find_plan
from passline.store.store import Store

from support.grading import notes_on

RECALL = {"type": "recall", "min": 1}
OLD_DRAFT = {"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/a", "definitions": {"a": {}}}
LABELS = {"relevant_ids": ["returns"]}


def test_ids_that_would_meet_their_labels_under_a_prefix_are_pointed_out():
    chunks = (LABELS, {"retrieved": ["faq#1", "returns#2"]})
    (note,) = notes_on([RECALL], [chunks, chunks, (LABELS, {"retrieved": ["returns"]})])
    assert "In 2 cases" in note and "'returns#2' and 'returns'" in note and "document_id: '^[^#]+'" in note
    assert "'docs/returns' and 'returns'" in notes_on([RECALL], [(LABELS, {"retrieved": ["docs/returns"]})])[0]

    assert notes_on([RECALL], [chunks], output={"document_id": "^[^#]+"}) == []
    assert notes_on([RECALL], [({"relevant_ids": ["d1"]}, {"retrieved": ["d12", "other"]})]) == []


def test_a_held_out_case_gives_no_example():
    (note,) = notes_on([RECALL], [(LABELS | {"split": "holdout"}, {"retrieved": ["returns#2"]})])
    assert "In 1 case " in note and "returns" not in note


def test_a_forbidden_claim_in_dropped_thinking_is_pointed_out():
    labels = {"forbidden_claims": ["30 days"]}
    examples = [(labels, {"answer": f"<think>{thought}</think> No."}) for thought in ("30 days?", "Hm.")]
    (note,) = notes_on([{"type": "forbidden_claims"}], examples)
    assert "of 1 output has a forbidden claim" in note and "output.thinking: keep" in note


def schema(**keywords):
    return {"type": "json_schema", "schema": {"type": "object", "title": "A reply", **keywords}}


@pytest.mark.parametrize(
    ("check", "layout", "words"),
    [
        (RECALL, {"document_id": "^[^#]+"}, "changes no id"),
        (RECALL, {"citations": "$.sources"}, "output.citations has no effect"),
        (RECALL, {"phrases": {"abstain": "no idea"}}, "output.phrases.abstain has no effect"),
        ({"type": "abstention"}, {"phrases": {"clarify": "which"}}, "output.phrases.clarify has no effect"),
        ({"type": "exact_match"}, {"retrieved": "$.hits"}, "output.retrieved has no effect"),
        ({"type": "required_facts"}, {"citations": "inline"}, "points at no source fails nothing"),
        (schema(properties={"a": {"format": "phone"}}), {}, "the format 'phone'"),
        (schema(nullable=True), {}, "unknown keyword 'nullable'"),
        (schema(then={"required": ["a"]}), {}, "'then' without 'if'"),
        (schema(**OLD_DRAFT), {}, "'type' beside $ref"),
    ],
)
def test_a_setting_with_no_effect_is_reported(check, layout, words):
    (note,) = notes_on([check], [(LABELS, {"retrieved": ["returns"]})], output=layout)
    assert words in note


def test_settings_that_work_are_not_remarked_on():
    layout = {"citations": "inline", "retrieved": "$.hits", "document_id": "^[^#]+", "phrases": {"clarify": "which"}}
    checks = [{"type": "citations"}, schema(properties={"a": {"format": "date", "description": "A day"}})]
    assert notes_on(checks, [(LABELS, {"answer": "Yes [1].", "hits": ["returns#1"]})], output=layout) == []


def test_a_further_column_of_a_query_is_reported(project):
    file = project.write("own.sql", "SELECT *, length(answer) AS size, size < 9 AS passed FROM outputs")
    (note,) = notes_on([{"type": "sql", "file": str(file)}], [({}, "Yes.")])
    assert note.endswith("no effect: size.")


def test_the_grader_knows_which_checks_cannot_fail_an_output(project):
    def own(name, verdict):
        file = project.write(f"{name}.sql", f"SELECT case_id, trial, {verdict} FROM outputs")
        return {"name": name, "type": "sql", "file": str(file)}

    checks = [
        {"type": "recall"},
        {"type": "ndcg", "min": 0},
        {"type": "token_f1", "min": 0.1},
        {"type": "required_facts"},
        {"name": "any", "type": "regex", "pattern": "yes|"},
        {"name": "blank", "type": "regex", "pattern": "^[^<]*$"},
        own("scored", "1 AS score"),
        own("held", "1 AS score") | {"min": 0.5},
        own("decided", "true AS passed"),
    ]
    grader = Grader(Suite.model_validate({"name": "a", "dataset": "a", "checks": checks}))
    assert list(grader.cannot_fail) == ["recall", "ndcg", "any", "scored"]


def test_the_notes_are_stored_with_the_grading_and_a_stored_run_is_regraded_by_the_present_settings(project):
    case = {"id": "a", "question": "?", "required_facts": ["14 days"], **LABELS}
    project.define([case], checks=[{"type": "required_facts"}, RECALL], output={"thinking": "keep"})
    project.record("app", {"a": {"answer": "<think>14 days?</think> Two months.", "retrieved": ["returns#1"]}})
    before = project.evaluate("app").candidate
    project.define(output={"document_id": "^[^#]+"})
    after = grade(project.suite, before.run_id, store=project.store)

    store = Store(project.store)
    run = find_plan(store, before.run_id)
    notes = [
        grading_notes(
            store, GradedRun(run=run, dataset_version=each.dataset_version, grader_version=each.grader_version)
        )
        for each in (before, after)
    ]
    assert [(each.checks["required_facts"].passed, each.checks["recall"].passed) for each in (before, after)] == [
        (1, 0),
        (0, 1),
    ]
    assert "under a prefix" in notes[0][0] and notes[1] == []
