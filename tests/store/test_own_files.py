"""What an analyst gets: a case's row in `results`, and a file of their own to join with it."""

import json
import re
from io import BytesIO
from pathlib import Path
from typing import get_args

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook
from passline.lib.systems.replies import ANSWERED
from passline.schemas.values import Status
from passline.store.catalog import all_views

from support.project import Project

JOINED = "SELECT case_id, weight FROM results JOIN priorities USING (case_id) WHERE NOT partial ORDER BY ALL"
APP = "def answer(case):\n    return {'answer': 'yes', 'cost': 0.25}\n"


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    """A whole run with three trials, and one of a single case."""
    project = Project(tmp_path_factory.mktemp("asked"))
    project.write("priced_app.py", APP)
    cases = [{"id": id, "question": f"about {id}?", "answers": ["yes"], "tags": ["vip"]} for id in ("007", "7", "é")]
    project.define(cases, {"app": {"type": "python", "function": "priced_app:answer", "usage": {"cost": "$.cost"}}})
    project.evaluate("app", trials=3, versions={"model": "thrice"})
    project.evaluate("app", limit=1, versions={"model": "once"})
    return project


def rows_of(project, *arguments):
    done = project.command("sql", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [tuple(row.values()) for row in json.loads(done.stdout)]


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := BytesIO())
    return saved.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), saved := BytesIO())
    return saved.getvalue()


def test_a_result_has_its_question_tags_and_the_cost_of_all_trials(asked):
    assert asked.sql(
        "SELECT question, tags, trials, cost, partial FROM results WHERE case_id = '007' ORDER BY cost"
    ) == [
        ("about 007?", ["vip"], 1, 0.25, True),
        ("about 007?", ["vip"], 3, 0.75, False),
    ]


def test_a_results_cost_is_unknown_if_that_of_an_answer_is(project):
    project.define([{"id": "a", "question": "?", "answers": ["yes"]}])
    project.record(
        "app", [{"id": "a", "trial": 1, "output": "yes", "cost": 1}, {"id": "a", "trial": 2, "output": "yes"}]
    )
    project.evaluate("app", trials=2)
    assert project.sql("SELECT trials, cost FROM results") == [(2, None)]
    assert {status for status in get_args(Status) if f"'{status}'" in all_views()["results"].sql} == set(ANSWERED)


def test_the_manuals_cost_by_model_does_not_depend_on_the_trials(asked):
    manual = (Path(__file__).parents[2] / "docs/sql.md").read_text()
    query = re.search(r"Cost by model.*?```sql\n(.*?)```", manual, re.DOTALL)[1]
    assert sorted(asked.sql(query)) == [("once", 0.25, 0.25, 0.25), ("thrice", 2.25, 0.25, 0.25)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("priorities.csv", "case_id,weight\n7,2.5\né,\n"),
        ("Priorities.CSV", "\ufeffOurs, for Q4;\r\nCase ID;Weight\r\n7 ;2,5\r\né;\r\n;\r\n"),
        ("priorities.tsv", "\tcaseId\tweight\n0\t7\t2.5\n1\té\t\n"),
        ("priorities.jsonl", [{"case_id": 7, "weight": 2.5}, {"case_id": "é"}]),
        ("priorities.xlsx", workbook(["Ours"], ["Case ID", "Weight"], [7, 2.5], ["é", None])),
        ("priorities.parquet", parquet(case_id=["7", "é"], weight=[2.5, None])),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_file_joins_alike_however_it_was_saved(asked, name, content):
    assert rows_of(asked, JOINED, "--with", asked.write(name, content)) == [("7", 2.5), ("é", None)]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_sheet_needs_no_known_column_and_keeps_codes_as_text(asked, ending, caplog):
    grid = [
        ["Ticket", "Rank", "Due", "Open", "Sum"],
        ["007", "10", "2026-01-02", "TRUE", "1,200"],
        ["7", "9", "", "false", "5"],
    ]
    path = asked.write(f"to do.{ending}", workbook(*grid) if ending == "xlsx" else "\n".join(map(";".join, grid)))
    types = [row[1] for row in rows_of(asked, "DESCRIBE to_do", "--with", path)]
    assert types == ["VARCHAR", "BIGINT", "DATE", "BOOLEAN", "VARCHAR"]
    assert "'sum' is read as text, since '1,200'" in caplog.text


def test_a_file_cannot_stand_in_for_a_view_or_open_up_others(asked):
    path = asked.write("results.csv", "case_id\n7\n")
    refused = asked.command("sql", "FROM results", "--with", path)
    assert (refused.returncode, "--with NAME=FILE" in refused.stderr) == (2, True)
    assert rows_of(asked, "FROM a JOIN b USING (case_id)", "--with", f"a={path}", "--with", f"b={path}") == [("7",)]
    assert "Permission Error" in asked.command("sql", "FROM 'results.csv'", "--with", f"a={path}").stderr


@pytest.mark.parametrize(
    ("content", "cause"), [("", "no rows"), ("case_id,a\n7,1\n8,1,2\n", "line 3"), (b"id\n\xe9", "UTF-8")]
)
def test_a_bad_file_is_refused_with_its_name(asked, content, cause):
    done = asked.command("sql", "FROM bad", "--with", asked.write("bad.csv", content))
    assert (done.returncode, "bad.csv" in done.stderr, cause in done.stderr) == (2, True, True)


def test_the_script_is_utf8_whatever_standard_output_is(project):
    project.store = str(project.folder / "退款")
    project.copy_example("refund")
    project.evaluate("baseline")
    assert "退款" in project.cli("sql", "--script", PYTHONIOENCODING="cp1252").stdout
