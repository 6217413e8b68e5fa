"""Inline thinking is not the answer, and dropping it hides nothing that a user is told."""

import json

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from passline.lib.checks.subjects import check_sql
from passline.schemas.layout import THINKING_WORDS
from passline.store.thinking import THINKING_MACROS

from support.grading import assert_outcomes, grade_all

FACT, CLAIM = {"required_facts": ["14 days"]}, {"forbidden_claims": ["30 days"]}
FORMS = [
    "<think>{}</think>{}",
    "\n <THINK>\n{}\n</THINK>\n\n{}",
    "<thinking>{}</thinking> {}",
    "<thought>{}</thought>{}",
    "<reasoning>{}</reasoning>\n{}",
    "[THINK]{}[/THINK]{}",
    "\u200b<think>{}</think>{}",
    "{}</think>\n\n{}",
    "{} </reasoning> {}",
    "<think></think><reasoning>{}</reasoning>{}",
    "<think>I end with `</think>`. {}</think>{}",
]


def in_every_form(thought, answer):
    for form in FORMS:
        text = form.format(thought, answer)
        yield from (text, json.dumps(text), {"answer": text}, form.format(thought, json.dumps({"answer": answer})))
        yield json.dumps({"answer": text}).replace("<", "\\u003c").replace(">", "\\u003e")


@pytest.fixture(scope="module")
def split():
    with duckdb.connect() as db:
        db.execute(THINKING_MACROS)
        yield lambda texts: [
            (halves["thinking"], halves["answer"])
            for (halves,) in db.execute(
                "SELECT split_thinking(t) FROM unnest(?::VARCHAR[]) AS _(t)", [texts]
            ).fetchall()
        ]


def test_the_macro_gives_the_thinking_and_the_answer(split):
    table = {
        "<think> Hm, 退款? </think>\n\nYes. ": ("Hm, 退款?", "Yes. "),
        "<think>never closed": ("never closed", None),
        "<think>closed by another</reasoning> Yes.": ("closed by another Yes.", None),
        "<think>\n\n</think>\n\nYes.": ("", "Yes."),
        "Yes.": (None, "Yes."),
        '{"answer": "a</think>b"}': (None, '{"answer": "a</think>b"}'),
        None: (None, None),
    }
    assert split(list(table)) == list(table.values())


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["<think>", "</think>", "</reasoning>", "a", "é ", "`", "\n", '"'])).map("".join))
)
def test_the_answer_is_always_the_end_of_the_text_and_all_of_it_without_thinking(split, texts):
    for text, (thinking, answer) in zip(texts, split(texts), strict=True):
        assert answer == text if thinking is None else text.endswith(answer or "")


def test_a_fact_that_is_only_thought_is_not_stated():
    table = [(FACT, output, "fail") for output in in_every_form("Is it 14 days? No.", "Two months.")]
    table += [(FACT, output, "pass") for output in in_every_form("Is it two months? No.", "It is 14 days.")]
    table += [
        (FACT, "Let me see. <think>14 days?</think> Two months.", "fail"),
        (FACT, "Two months. <think>Or 14 days", "fail"),
        (FACT, "Let me see. [THINK]14 days?[/THINK] Two months.", "fail"),
        (FACT, "[think] It is 14 days.", "pass"),
        (FACT, "<think>I close with </think> so 14 days? No.</think> Two months.", "fail"),
        (FACT, "It is 14 days. Models end their thinking with `</think>`.", "pass"),
    ]
    assert_outcomes({"type": "required_facts"}, table)


def test_a_claim_that_is_only_thought_is_not_made():
    table = [(CLAIM, output, "pass") for output in in_every_form("Is it 30 days? No.", "It is 14 days.")]
    table += [(CLAIM, output, "fail") for output in in_every_form("Hm.", "It is 30 days.")]
    assert_outcomes({"type": "forbidden_claims"}, table)


def test_no_tag_hides_a_claim_that_the_user_sees():
    seen = [
        "You have 30 days. <think>Or not?</think> Goodbye.",
        "Well, <think>you have 30 days</think> I hope.",
        "<think>Hm.</think> You have 30 days. </think> Goodbye.",
        "You have 30 days. Models end their thinking with `</think>`. Goodbye.",
        "You have 30 days, and the tag </think> ends thinking.",
        "You have 30 days.\n```xml\n</reasoning>\n```\nGoodbye.",
        {"answer": "You have 30 days.", "note": "</think> Goodbye."},
        '{"answer": "You have 30 days. </think> Goodbye."',
    ]
    assert_outcomes({"type": "forbidden_claims"}, [(CLAIM, output, "fail") for output in seen])


@pytest.mark.parametrize(
    "check",
    [{"type": "forbidden_claims"}, {"type": "regex", "pattern": "x", "match": "never"}, {"type": "exact_match"}],
)
def test_thinking_with_nothing_after_it_is_no_answer_and_no_abstention(check):
    labels = CLAIM | {"answers": [], "behavior": "abstain"}
    texts = ["<think>You have 30 days.", "You have 30 days.</think>", "<think>30 days</think> \n"]
    outputs = [*texts, *({"answer": text} for text in texts)]
    graded = grade_all([check, {"type": "abstention"}], [(labels, output) for output in outputs])

    assert {grades[name]["outcome"] for grades in graded for name in (check["type"], "abstention")} == {"fail"}
    assert all("is thinking with" in grades[check["type"]]["reason"] for grades in graded)


def test_every_check_reads_what_follows_the_thinking(project):
    query = "SELECT case_id, trial, answer = 'Paris' AND thinking_text LIKE 'I don%' AS passed FROM outputs"
    checks = [
        {"type": "structure", "fields": {"answer": "str"}},
        {"type": "json_schema", "schema": {"properties": {"answer": {"maxLength": 5}}}},
        {"type": "equals"},
        {"type": "exact_match"},
        {"type": "regex", "pattern": "Paris", "match": "whole"},
        {"type": "abstention"},
        {"type": "sql", "file": str(project.write("own.sql", query))},
    ]
    thought, labels = "<think>I don't know. Or do I?</think>\n", {"expected": {"answer": "Paris"}, "answers": ["Paris"]}
    outputs = [
        thought + '{"answer": "Paris"}',
        thought + '```json\n{"answer": "Paris"}\n```',
        {"answer": thought + "Paris"},
    ]
    layout = {"code_fence": True, "phrases": {"abstain": "I don't know"}}
    graded = grade_all(checks, [(labels, output) for output in outputs], output=layout)

    assert [row for grades in graded for row in grades.values() if row["outcome"] != "pass"] == []
    assert_outcomes({"type": "equals"}, [({"expected": "Paris"}, thought + "Paris", "pass")])


def test_a_pattern_for_the_tags_still_sees_them():
    table = [({}, output, "fail") for output in ("<think>Hm.</think> Yes.", {"answer": "Hm.</think> Yes."})]
    assert_outcomes({"type": "regex", "pattern": "</?think>", "match": "never"}, [*table, ({}, "Yes.", "pass")])
    assert_outcomes(
        {"type": "regex", "pattern": r"\[/?THINK", "match": "never"}, [({}, "[THINK]Hm.[/THINK] Yes.", "fail")]
    )


def test_kept_thinking_is_graded_with_the_answer():
    text, keep = "<think>14 days, or 30 days?</think> Two months.", {"thinking": "keep"}
    assert_outcomes({"type": "required_facts"}, [(FACT, text, "pass")], output=keep)
    assert_outcomes(
        {"type": "forbidden_claims"}, [(CLAIM, text, "fail"), (CLAIM, {"answer": text}, "fail")], output=keep
    )


def test_each_tag_is_noticed_where_no_other_output_has_one():
    tags = [("[THINK]", "[/THINK]"), *((f"<{word}>", f"</{word}>") for word in THINKING_WORDS)]
    with duckdb.connect() as db:
        db.execute("CREATE TABLE cases (turns JSON); CREATE TABLE outputs (output TEXT, transcript JSON)")
        for tag in (tag for pair in tags for tag in pair):
            db.execute("DELETE FROM outputs").execute("INSERT INTO outputs VALUES (?, NULL)", [tag])
            assert db.execute(check_sql("survey")).fetchall()[0][0], tag
