import gzip
import json
import random
from contextlib import suppress
from datetime import date

import pytest
from passline.lib.datasets.canonical import stored_case
from passline.lib.readers.files import LocalFile
from passline.lib.readers.problems import converted
from passline.lib.readers.rows import read_rows
from passline.schemas.errors import InputError

from support.formats import WRITERS, as_parquet, workbook

GOOD = '{"id": "a", "question": "?"}\n'


def case(**fields):
    return [{"id": "a", "question": "?", **fields}]


def test_cells_are_never_retyped(read):
    cases = read.cases("cases.csv", "id,question,expected,answers\n007,N/A,42,None\n")
    assert [(c["case_id"], c["question"], c["expected"], c["answers"]) for c in cases] == [
        ("007", "N/A", '"42"', ["None"])
    ]


def test_yaml_keeps_what_was_typed(read):
    written = "- {id: 007, question: 12:30, language: no, policy_version: 1.10, relevant_ids: {1.1: 1, 1.10: 2}}"
    found = read.cases("cases.yaml", written)[0]
    assert [found[name] for name in ("case_id", "question", "language", "policy_version")] == [
        "007",
        "12:30",
        "no",
        "1.10",
    ]
    assert found["judgments"] == [{"id": "1.1", "grade": 1}, {"id": "1.10", "grade": 2}]


def test_yaml_cases_can_share_labels_through_a_merge_key(read):
    cases = read.cases("cases.yaml", "- &first {id: a, question: A, critical: true}\n- {<<: *first, id: b}")
    assert [(c["case_id"], c["critical"]) for c in cases] == [("a", True), ("b", True)]


def test_ids_that_are_equal_as_numbers_stay_apart(read):
    assert read.cases("c.jsonl", '{"id": 1, "question": "?", "relevant_ids": [1.1, 1.10, 1, 1.0]}')[0][
        "relevant_ids"
    ] == ["1", "1.0", "1.1", "1.10"]


def test_an_expected_null_differs_from_no_expectation(read):
    cases = read.cases("c.jsonl", [*case(expected=None), {"id": "b", "question": "?"}])
    assert [found["expected"] for found in cases] == ["null", None]


@pytest.mark.parametrize("ending", ["jsonl", "yaml", "csv", "parquet"])
def test_a_list_written_as_text_is_a_list_in_every_format(read, ending):
    written = ['["free", "30 days"]', "['free', '30 days']", "free\n30 days", "- free\n- 30 days"]
    rows = [
        {"id": f"c{n}", "question": "?", "forbidden_claims": text, "allowed_ids": "a, b"}
        for n, text in enumerate(written)
    ]
    for found in read.cases(f"cases.{ending}", WRITERS[ending](rows)):
        assert (found["forbidden_claims"], found["allowed_ids"]) == ([["free"], ["30 days"]], ["a", "b"])


@pytest.mark.parametrize(
    "text", ["free, 30 days", "free,30 days", "free; gratis", "free|gratis", "免费、退款", "['free''gratis']"]
)
def test_claims_that_may_be_one_or_several_are_refused(text):
    with pytest.raises((ValueError, InputError), match="forbidden_claims"):
        stored_case(case(forbidden_claims=text)[0])


def test_a_comma_inside_a_number_parts_nothing():
    assert stored_case(case(required_facts="1,000 euros or 2,5 %")[0])["required_facts"] == [["1,000 euros or 2,5 %"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "c.jsonl",
            GOOD + '\n{"id": "b", "question": "?", "split": "test"}',
            "c.jsonl, line 3: split: should be 'dev'",
        ),
        (
            "c.jsonl",
            case(forbiden_claims=["x"]),
            "line 1: unknown key 'forbiden_claims'; did you mean 'forbidden_claims'?",
        ),
        ("c.jsonl", [{"id": 5, "question": "?"}, {"id": "5", "question": "!"}], "the id '5' is on line 1 and line 2"),
        ("c.jsonl", [{"question": "?"}], "line 1: id: is missing"),
        ("c.jsonl", [{"id": "a"}], "line 1: a case needs a 'question' or 'messages'"),
        ("c.jsonl", case(required_facts=[" "]), "line 1: required_facts[0][0]: is blank"),
        ("c.jsonl", case(context=[{"id": "p", "text": t} for t in "ab"]), "context: two passages have the id 'p'"),
        ("c.jsonl", case(expected=float("nan")), "line 1: expected: holds a value that JSON cannot"),
        ("c.jsonl", case(expected="\ud800"), "line 1: holds half of a \\u surrogate pair"),
        ("c.jsonl", GOOD + '{"id": "b", "quest', "line 2: not valid JSON at column 13"),
        ("c.jsonl", '{"id": "a", "question": "?", "tags": [], "tags": []}', "line 1: the key 'tags' is given twice"),
        ("c.jsonl", "[1]", "line 1: a row must be an object"),
        ("c.jsonl", GOOD.encode("utf-16"), "is not UTF-8"),
        ("c.jsonl.gz", gzip.compress(GOOD.encode())[:-4], "cannot be read"),
        ("c.json", GOOD * 2, "should end in .jsonl"),
        ("c.json", json.dumps(case(context=[{"id": "p"}])), "item 1: context[0].text: is missing"),
        (
            "c.yaml",
            "- id: a\n  question: A\n- id: b\n  question: true",
            "line 3: question: should be text, so put quotes around true",
        ),
        (
            "c.csv",
            'id,question,critical\na,"two\nlines",\nb,?,maybe\n',
            "c.csv, line 4: critical: should be a valid boolean",
        ),
        ("c.csv", "id,question,forbidden_claims,category\na,?,x,\nb,Hi, you,x,\n", "line 3: 5 cells under 4 headers"),
        ("c.csv", "id,question\na,Hi, you\n", "line 2: cell 3 has no header"),
        ("c.csv", 'id,question\na,"open\nb,?\n', "line 2: unexpected end of data"),
        ("c.csv", "id,question,Question\n", "two columns are named 'question'"),
        ("c.csv", "prompt,gold\na,b\n", "`columns: {field: column}` maps a column"),
        ("c.parquet", as_parquet(case(behavior="guess")), "c.parquet, row 1: behavior: should be"),
        ("c.parquet", "text", "not a readable Parquet file"),
        ("c.xlsx", "text", "not a readable .xlsx workbook"),
        ("c.txt", GOOD, "unknown kind of file"),
        ("absent.jsonl", None, "absent.jsonl does not exist"),
        *[
            (name, content, f"{name} has no cases")
            for name, content in [
                ("c.jsonl", "\n"),
                ("c.json", "[]"),
                ("c.yaml", "# none"),
                ("c.csv", "id,question\n"),
                ("c.csv", ""),
            ]
        ],
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(read, name, content, message):
    assert message in read.refusal(name, content)


def test_a_bad_dataset_is_refused_before_any_call_and_nothing_is_stored(project, endpoint):
    project.define([*case(), *case()], {"live": {"type": "http", "url": endpoint.url}})
    with pytest.raises(InputError, match="line 1 and line 2"):
        project.evaluate("live")
    assert (endpoint.requests, project.sql("FROM datasets")) == ([], [])


def test_limits_on_size_nesting_and_aliases_are_stated_in_the_refusal(read):
    def nested(levels):
        return '{"id": "a", "question": "?", "expected": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"

    assert len(read.cases("c.jsonl", nested(100))) == 1
    for name, content in [("c.jsonl", nested(101)), ("c.jsonl", nested(100_000)), ("c.yaml", "- " + nested(101))]:
        assert "nested more than 100 levels deep" in read.refusal(name, content)
    huge = case(question="x" * 2**24)
    assert "line 1 is over the limit of 16 MiB" in read.refusal("c.jsonl.gz", gzip.compress(WRITERS["jsonl"](huge), 1))
    assert "row 1: the case is over the limit of 16 MiB" in read.refusal("c.parquet", as_parquet(huge))
    aliases = "- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    assert "aliases expand to more than 1,000,000" in read.refusal("c.yaml", aliases)


def test_a_workbooks_numbers_flags_dates_and_merged_cells_are_read_as_meant(read):
    cells = [
        ["id", "question", "answers", "critical", "policy_version"],
        [1, "A?", 0.1 + 0.2, True, date(2026, 3, 4)],
        [2.0, "B?", 14],
    ]
    cases = read.cases("c.xlsx", workbook(cells, lambda sheet: sheet.merge_cells("D2:D3")))
    assert [(c["case_id"], c["answers"], c["critical"], c["policy_version"]) for c in cases] == [
        ("1", ["0.3"], True, "2026-03-04"),
        ("2", ["14"], True, None),
    ]


@pytest.mark.parametrize(
    ("value", "shown_as", "message"),
    [
        (0.5, "0%", "row 2: forbidden_claims: the cell holds 0.5 as a date or a formatted number"),
        (7, "000", "format it as Text"),
        (date(2026, 3, 4), "d/m", "holds 2026-03-04"),
        ("=A1", "General", "cell C2: its formula has no saved value"),
        ("#REF!", "General", "cell C2: holds the error #REF!"),
    ],
)
def test_a_cell_that_does_not_hold_what_it_shows_is_refused(read, value, shown_as, message):
    cells = [["id", "question", "forbidden_claims"], ["a", "?", value]]
    assert message in read.refusal(
        "c.xlsx", workbook(cells, lambda sheet: setattr(sheet["C2"], "number_format", shown_as))
    )


def test_a_workbook_may_have_notes_but_only_one_sheet_of_cases(read):
    def with_sheet(row):
        return workbook(
            [["id", "question"], ["a", "?"]], lambda sheet: sheet.parent.create_sheet("More", 0).append(row)
        )

    assert len(read.cases("c.xlsx", with_sheet(["How to label"]))) == 1
    assert "the sheets 'More' and 'Sheet'" in read.refusal("c.xlsx", with_sheet(["id", "question"]))


@pytest.mark.parametrize("ending", WRITERS)
def test_a_damaged_file_is_read_or_refused_and_never_a_crash(project, ending):
    chance = random.Random(ending)
    whole = WRITERS[ending](case(context=[{"id": "p", "text": "é"}], relevant_ids={"p": 1}, expected={"a": [1.5]}))
    refused = 150
    for _ in range(150):
        at = chance.randrange(len(whole))
        damaged = (
            whole[:at]
            + chance.choice([b"", b'"', b"\0", b"\n", b"[", b"\xff", b"!", b"*"])
            + whole[at + chance.randint(0, 2) :]
        )
        file = LocalFile(project.write(f"c.{ending}", damaged), f"c.{ending}")
        with suppress(InputError):
            list(converted(file, read_rows(file), stored_case))
            refused -= 1
    assert refused > 30


def test_a_mistyped_column_is_named_once(read):
    refusal = read.refusal("c.csv", "id,question,Answer,Notes\na,?,x,y\nb,?,x,y\n")
    assert refusal.count("unknown key 'Answer'") == 1
    assert "did you mean 'answers'?\n  and the same at line 3" in refusal
