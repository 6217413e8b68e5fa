import csv
import io
import json
import re
import shutil
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from passline.cli.main import _run
from passline.cli.querying import prompt
from passline.flows import grade
from passline.lib.trends.points import update_points
from passline.store.analysts import describe_views
from passline.store.catalog import all_views
from passline.store.comparisons import comparison_ids
from passline.store.store import Store

from support.project import Project, yes_cases

DOCUMENTED = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/sql.md").read_text(), re.DOTALL)
NEW_MODEL = "<b>m2</b>"


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """Three nights. c001 is flaky on the second, c000 breaks on the third, and the first is graded twice."""
    project = Project(tmp_path_factory.mktemp("it's [odd]"))
    project.define(yes_cases(3), name="refund")
    project.runs = []
    for model, wrong in (("m1", None), ("m1", "c001"), (NEW_MODEL, "c000")):
        ids = ["c000", "c001", "c002"]
        rows = [{"id": id, "output": "no" if id == wrong else "yes", "latency_ms": 10, "cost": 0.5} for id in ids]
        project.record("app", rows)
        baseline = project.runs[0] if project.runs else None
        project.runs.append(project.evaluate("app", baseline, versions={"model": model}).candidate.run_id)
    return project


@pytest.fixture
def sql(nights, capsys):
    def run(*arguments, code=0):
        capsys.readouterr()
        assert _run(["sql", *map(str, arguments), "--store", nights.store]) == code
        return capsys.readouterr()[code > 0]

    return run


def test_the_views_name_what_broke_and_what_is_flaky(nights):
    assert nights.sql("SELECT case_id, run_id, failed_checks, changed FROM breaks ORDER BY case_id") == [
        ("c000", nights.runs[2], ["exact_match"], ["model"]),
        ("c001", nights.runs[1], ["exact_match"], []),
    ]
    assert nights.sql("SELECT case_id, trials, failure_rate FROM flaky_cases") == [("c001", 2, 0.5)]
    assert nights.sql("SELECT passed, cost, latency_p95_ms FROM run_scores ORDER BY started_at") == [
        (3, 1.5, 10),
        (2, 1.5, 10),
        (2, 1.5, 10),
    ]


def test_a_regraded_run_counts_once_under_its_latest_grading(nights, project):
    shutil.copytree(nights.folder, project.folder, dirs_exist_ok=True)
    project.define(yes_cases(3, answers=["no"]))
    grade.fn(project.suite, nights.runs[0], store=project.store)
    passed = "SELECT count(*), count(*) FILTER (outcome = 'pass') FROM results GROUP BY started_at ORDER BY started_at"
    assert project.sql(passed) == [(3, 0), (3, 2), (3, 2)]
    assert project.sql("SELECT sum(passed), sum(total) FROM check_scores WHERE check_name = 'exact_match'") == [(4, 9)]


def test_every_documented_query_runs_and_finds_rows(sql):
    found = [len(json.loads(sql(query, "--json"))) for query in DOCUMENTED]
    assert len(found) >= 8
    assert all(found)


def test_plain_duckdb_reads_the_same_rows_with_the_script(nights, sql):
    with duckdb.connect() as plain:
        plain.execute(sql("--script"))
        everything = " UNION ALL ".join(f"SELECT '{view}', {view}::TEXT FROM {view}" for view in ["results", "grades"])
        assert sorted(plain.execute(everything).fetchall()) == sorted(nights.sql(everything))
        counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {view})" for view in all_views())
        assert plain.execute(counts).fetchall() == nights.sql(counts)


def test_every_view_and_column_is_described(sql):
    views = describe_views()
    assert [view["view"] for view in views if not view["description"].startswith("One row")] == []
    assert [(view["view"], each["name"]) for view in views for each in view["columns"] if not each["description"]] == []
    assert "How the attempt ended." in sql("--describe", "attempts")


def test_each_format_keeps_numbers_as_numbers_and_text_as_text(sql, tmp_path):
    query = "SELECT sum(passed) AS n, -1 AS n, '=1+1' AS \"@a\", ' -2' AS b, ['x'] AS c FROM run_scores"
    (tmp_path / "query.sql").write_text(f"\ufeff-- saved on Windows\r\n{query};\r\n")
    assert json.loads(sql("-f", tmp_path / "query.sql", "--json")) == [
        {"n": 7, "n_1": -1, "@a": "=1+1", "b": " -2", "c": ["x"]}
    ]
    assert list(csv.reader(io.StringIO(sql(query, "--format", "csv")))) == [
        ["n", "n_1", "'@a", "b", "c"],
        ["7", "-1", "'=1+1", "' -2", '["x"]'],
    ]
    sql(query, "-o", tmp_path / "rows.parquet")
    failing = "SELECT if(range < 500000, 1, error('late')) FROM range(600000)"
    assert "late" in sql(failing, "-o", tmp_path / "rows.parquet", code=2)
    assert pq.read_table(tmp_path / "rows.parquet")["@a"].to_pylist() == ["=1+1"]


@pytest.mark.parametrize(
    "query",
    [
        "COPY runs TO '{folder}/new.csv'",
        "WITH a AS (COPY (SELECT 1) TO '{store}/new.csv') SELECT 1",
        "EXPORT DATABASE '{folder}/new'",
        "ATTACH '{folder}/new.db'; SELECT 1",
        "FROM read_text('{folder}/private.csv')",
        "FROM '{folder}/private.csv'",
        "FROM glob('{folder}/*')",
        "SET enable_external_access = true; FROM '{folder}/private.csv'",
        "DELETE FROM runs",
    ],
)
def test_a_query_can_neither_write_nor_read_a_file(nights, sql, tmp_path, query):
    (tmp_path / "private.csv").write_text("word\nhidden\n")
    before = sorted([*tmp_path.rglob("*"), *nights.folder.rglob("*")])
    message = sql(query.format(folder=tmp_path, store=nights.store.replace("'", "''")), code=2)
    assert re.search("Permission Error|locked|Can only delete", message), message
    assert sorted([*tmp_path.rglob("*"), *nights.folder.rglob("*")]) == before


def test_the_prompt_takes_several_lines_and_survives_an_error(nights, monkeypatch, capsys):
    monkeypatch.setattr(
        "sys.stdin", io.StringIO("FROM nothing;\nSELECT 'é;\nb' AS text,\ncount(*) FROM runs; -- all\n")
    )
    prompt(nights.store)
    printed = capsys.readouterr()
    assert "nothing does not exist" in printed.err
    assert re.search(r"é;\\nb +3", printed.out)


def test_the_index_links_each_report_and_marks_the_new_model(nights):
    folder = Path(nights.store, "reports/refund")
    page = (folder / "index.html").read_text()
    links = set(re.findall(r'href="([^"]+)"', page))
    assert (len(links), all((folder / link).is_file() for link in links)) == (3, True)
    assert page.count('class="change"') == page.count("<figure>") == 3
    assert "model m1 → &lt;b&gt;m2" in page


def test_the_index_reads_earlier_runs_only_if_its_cache_is_lost(nights, project):
    shutil.copytree(nights.store, project.store)
    store, folder = Store(project.store), Path(project.store, "reports/refund")
    (folder / "index.json").write_text("damaged")
    rebuilt = update_points(store, "refund", comparison_ids(store, "refund"))
    assert [point.run_id for point in rebuilt] == nights.runs
    for report in folder.glob("*/comparison.json"):
        report.unlink()
    assert update_points(store, "refund", comparison_ids(store, "refund")) == rebuilt
