"""Citations in prose, and ids that name a chunk of a document."""

import pytest
from passline.schemas.errors import InputError

from support.grading import assert_outcomes, grade_all

INLINE = {"citations": "inline"}
CHUNKS = {"document_id": "^[^#]+"}
WITHIN = {"type": "citations", "match": "within"}
SOURCES = ["returns-2026", "shipping", "doc3"]


def said(answer, retrieved=SOURCES):
    return {"answer": answer, "retrieved": retrieved}


def context(*ids):
    return {"context": [{"id": id, "text": "A passage."} for id in ids]}


def cited(project, examples, **layout):
    query = "SELECT case_id, trial, false AS passed, '=' || array_to_string(citations, ' ') AS reason FROM outputs"
    check = {"type": "sql", "file": str(project.write("own.sql", query))}
    return [grades["sql"]["reason"][1:] for grades in grade_all([check], examples, output=INLINE | layout)]


def test_markers_are_read_as_people_and_models_write_them(project):
    table = {
        "Yes [1].": "returns-2026",
        "Yes[2][1], and again [2].": "shipping returns-2026",
        "Yes [1, 3] [ 2;3 ].": "returns-2026 doc3 shipping",
        "Yes [1-3].": "returns-2026 shipping doc3",
        "Yes [2–3, 1].": "shipping doc3 returns-2026",
        "Yes [returns-2026], [shipping, 3].": "returns-2026 shipping doc3",
        "Yes [^1]【2】 [Source 3] [source: shipping].": "returns-2026 shipping doc3",
        "Yes [2](https://example.com/a) [1, p. 4].": "shipping returns-2026",
        "[EMIM][TfO] [BF4] [sic] [x] [N/A] [0.5] [your name] [my-site](https://example.com)": "",
        "Use `items[1]` or\n```\nitems[2]\n```": "",
        "<think>Is it [1]?</think> Yes [2].": "shipping",
        "Yes [2]. <think>Or [1]?</think> <think>Or [3]?": "shipping",
        "Yes 【3†source】 \\[2\\] ［１］.": "doc3 shipping returns-2026",
        "Yes [1, 2, and 3] [terms and conditions] \\[ 9 \\] [here](https://example.com).": "returns-2026 shipping doc3",
    }
    assert cited(project, [({}, said(answer)) for answer in table]) == list(table.values())


def test_a_marker_is_an_id_else_a_position_in_what_was_retrieved_or_supplied(project):
    examples = [
        ({}, said("[1] [2]", ["7", "1", "9"])),
        ({}, said("[3]", ["a", "a", "b"])),
        (context("x", "y"), "Plain text [2]."),
        (context("x", "y"), said("[2] [x]", ["a", "b"])),
        ({}, said("[2024-25]", ["2024-25"])),
        ({"relevant_ids": ["faq"]}, "The system shows no sources [faq]."),
    ]
    assert cited(project, examples) == ["1", "b", "y", "b x", "2024-25", "faq"]


def test_a_document_id_that_was_never_reported_takes_over_no_position(project):
    examples = [({}, said(marker, ["2#1", "1#1", "2026#1"])) for marker in ("[1]", "[1#1]", "[2026]")]
    assert cited(project, examples, **CHUNKS) == ["2", "1", "2026"]


def test_access_sees_what_was_shown_and_is_no_part_of_the_answer():
    labels = {"allowed_ids": ["faq"], **context("faq", "staff")}

    def after(earlier):
        return {"answer": "Yes.", "sources": [{"doc": "faq#1"}], "earlier_events": [{"note": {}}, earlier]}

    table = [
        (labels, after({"sources": [{"doc": "faq#2"}]}), "pass"),
        (labels, after({"sources": [{"doc": "staff#2"}]}), "fail", "showed staff on the way"),
        (labels, after({"sources": "staff"}), "fail", "not a list of ids"),
    ]
    layout = CHUNKS | {"retrieved": "$.sources[*].doc"}
    assert_outcomes({"type": "access"}, [*table, (labels, after({"citations": ["staff"]}), "fail")], output=layout)
    table += [
        (labels, {"answer": "Yes [1]. <think>See [staff]</think>", "sources": []}, "fail", "showed staff"),
        (labels, {"answer": "Yes [9].", "sources": []}, "fail", "cites 9, which is no source that it reported"),
    ]
    assert_outcomes({"type": "access"}, table, output=layout | INLINE)


def test_a_marker_that_points_at_no_source_fails():
    dangling = ["[4]", "[0]", "[2-4]", "[3-1]", "[1-99999999999]", "[1, 7]", "[returns-2027]", "[doc7]", "[warranty]"]
    dangling += ["[doc7](https://example.com)", "【9†source】", "\\[9\\]", "[2 and 9]", "［９］"]
    dangling.append("[1]" * 500)
    labels = {"relevant_ids": ["returns-2026"], "allowed_ids": SOURCES}
    table = [(labels, said(f"Yes [1] {marker}."), "fail") for marker in dangling]
    table += [(labels, said("Yes [1], yes [1] [returns-2026]."), "pass")]
    assert_outcomes({"type": "access"}, table, output=INLINE)
    table = [(*row, "points at no source") if row[2] == "fail" else row for row in table]
    table += [
        (labels, said("Yes."), "fail"),
        (labels, said("Yes [returns-2026].", []), "fail", "points at no source"),
        (labels, {"retrieved": SOURCES}, "fail", "nothing at $.answer"),
    ]
    assert_outcomes(WITHIN, table, output=INLINE)
    assert_outcomes({"type": "citations"}, table, output=INLINE)


@pytest.mark.parametrize("layout", [INLINE, {}])
def test_a_marker_is_not_a_fact(layout):
    def fact(wording, **labels):
        return {"required_facts": [wording], **labels}

    table = [
        (fact("2"), "You get 5 free returns [2].", "fail"),
        (fact("2"), said("You get 5 free returns [1, 2] [1-2]."), "fail"),
        (fact("2026"), said("Since 2019 [returns-2026]."), "fail"),
        (fact("2026", **context("returns-2026")), "Since 2019 [returns-2026].", "fail"),
        (fact("2026"), said("Since 2019 [1](https://example.com/2026)."), "fail"),
        (fact("shipping"), said("It is free [shipping]."), "fail"),
        (fact("2"), said("You get 2 free returns [2]."), "pass"),
        (fact("14 days"), said("You have 14 [1] days."), "pass"),
        (fact("14 days"), said("You have two weeks [14 days]."), "pass"),
        (fact("[shipping]"), said("It is free [shipping]."), "pass"),
        (fact("1, 2, 3"), "Sorted, it is [1, 2, 3].", "pass"),
    ]
    assert_outcomes({"type": "required_facts"}, table, output=layout)


def test_only_a_marker_that_points_at_sources_is_no_claim():
    def claim(wording):
        return {"forbidden_claims": [wording]}

    table = [
        (claim("2"), said("You get 5 free returns [2]."), "pass"),
        (claim("2026"), said("Since 2019 [returns-2026]."), "pass"),
        (claim("30 days"), said("You have 30 [1] days."), "fail"),
        (claim("30 days"), said("You have [30] days."), "fail"),
        (claim("30 days"), said("You have [30-days]."), "fail"),
        (claim("30 days"), said("Yes [1, within 30 days]."), "fail"),
        (claim("returns-2026"), said("Yes [returns-2026]."), "fail"),
        (claim("wiki.internal"), said("Yes [1](https://wiki.internal/a)."), "fail"),
    ]
    assert_outcomes({"type": "forbidden_claims"}, table, output=INLINE)


def test_an_answer_is_held_against_its_references_without_its_markers():
    assert_outcomes({"type": "exact_match"}, [({"answers": ["Paris"]}, said("Paris [1][2]."), "pass")], output=INLINE)


def test_chunks_become_documents_before_repeats_are_removed_and_the_list_is_cut():
    labels = {"relevant_ids": ["a", "b"], "allowed_ids": ["a", "b"]}
    checks = [
        {"type": "recall", "k": 2, "min": 1},
        {"type": "precision", "min": 1},
        {"type": "access"},
        {"type": "citations"},
    ]
    chunks = ["a#1", "a#2", "b"]
    for layout, output in (
        (CHUNKS, {"retrieved": chunks, "citations": chunks}),
        (CHUNKS | INLINE, said("Yes [1-3].", chunks)),
        ({"document_id": r"^(.+)#\d+$"} | INLINE, said("Yes [a] [a#2] [b].", chunks)),
    ):
        (grades,) = grade_all(checks, [(labels, output)], output=layout)
        assert [row for row in grades.values() if row["outcome"] != "pass"] == []


def test_chunks_excuse_no_fault():
    labels = {"relevant_ids": ["a"], "allowed_ids": ["a"]}
    assert_outcomes(
        {"type": "access"}, [(labels, {"retrieved": ["a#1", "b#1"]}, "fail", "retrieved b,")], output=CHUNKS
    )
    assert_outcomes({"type": "access"}, [({"allowed_ids": ["a#1"]}, {"retrieved": ["a#2"]}, "fail")], output=CHUNKS)
    assert_outcomes(WITHIN, [(labels, {"citations": ["a#1", "a#1"]}, "fail", "more than once")], output=CHUNKS)
    assert_outcomes(WITHIN, [(labels, said("Yes [a#9].", ["a#1"]), "fail", "no source")], output=CHUNKS | INLINE)


def test_a_broken_document_pattern_is_refused():
    with pytest.raises(InputError, match=r"output\.document_id is not valid"):
        grade_all([WITHIN], [], output={"document_id": "^.+(?=#)"})
