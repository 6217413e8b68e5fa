"""A store whose files were cut short, overwritten or deleted."""

import re
import shutil
from pathlib import Path

import pytest
from passline.schemas.errors import StoreError
from passline.schemas.tables.comparisons import GATES
from passline.store import connect
from passline.store.comparisons import find_comparison
from passline.store.store import Store
from passline.store.workspace import Workspace

from support.project import Project, yes_cases

HARMS = {
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"\xff" * (path.stat().st_size - 8) + path.read_bytes()[-8:]),
    "deleted": Path.unlink,
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("whole"))
    project.define(yes_cases(2))
    project.record("old", {"c000": "yes", "c001": "yes"})
    project.record("new", {"c000": "yes", "c001": "no"})
    return project, project.evaluate("new", "old")


@pytest.fixture
def blocked(whole, project):
    """A comparison that failed, in a copy of its store."""
    shutil.copytree(whole[0].folder, project.folder, dirs_exist_ok=True)
    return whole[1]


def harmed(project, table, harm, having=""):
    path = min(path for path in Path(project.store, table).rglob("*.parquet") if having in str(path))
    HARMS[harm](path)
    return path


def compare(project, comparison):
    return project.command("compare", "suite.yaml", comparison.baseline.run_id, comparison.candidate.run_id)


@pytest.mark.parametrize(
    ("table", "harm"),
    [
        *((table, harm) for table in ("outputs", "grades") for harm in HARMS),
        *(("runs", harm) for harm in ("cut", "emptied", "overwritten")),
        ("gradings", "cut"),
    ],
)
def test_a_damaged_baseline_is_named_and_gives_no_verdict(project, blocked, table, harm):
    path = harmed(project, table, harm, blocked.baseline.run_id)
    for done in (compare(project, blocked), project.command("sql", f"FROM {table}")):
        assert done.returncode == 4
        assert re.match(rf"Error: {re.escape(str(path))} is (damaged|missing)\. Restore it .*, or ", done.stderr)


@pytest.mark.parametrize(
    ("table", "harm"), [("cases", "deleted"), ("cases", "overwritten"), ("datasets", "cut"), ("dataset_files", "cut")]
)
def test_pushing_a_dataset_repairs_it(project, blocked, table, harm):
    path = harmed(project, table, harm)
    done = project.command("sql", "FROM cases") if table == "datasets" else compare(project, blocked)
    assert (done.returncode, str(path) in done.stderr) == (4, True)

    assert project.command("dataset", "push", "cases.jsonl").returncode == 0
    assert compare(project, blocked).returncode == 1
    assert project.sql("SELECT count(*) FROM cases") == [(2,)]


def test_the_remedies_for_grades_and_changes_bring_the_verdict_back(project, blocked):
    harmed(project, "grades", "cut", blocked.baseline.run_id)
    harmed(project, "changes", "cut")
    for table in ("gradings", "grades"):
        shutil.rmtree(next(Path(project.store, table).glob(f"*/run_id={blocked.baseline.run_id}/*/*")))
    for table in ("changes", "comparisons"):
        shutil.rmtree(next(Path(project.store, table).glob("*/*")))
    assert compare(project, blocked).returncode == 1
    assert project.sql("SELECT case_id FROM changes") == [("c001",)]


def test_a_run_that_was_given_up_no_longer_stops_anything(project, blocked):
    harmed(project, "outputs", "cut", blocked.baseline.run_id)
    for folder in list(Path(project.store).rglob(f"run_id={blocked.baseline.run_id}")):
        shutil.rmtree(folder)
    assert project.evaluate("new", "old").verdict == "fail"
    assert project.sql("SELECT count(DISTINCT run_id) FROM results") == [(3,)]


@pytest.mark.parametrize("harm", ["cut", "emptied", "deleted"])
def test_a_damaged_comparison_is_named_and_comparing_again_repairs_it(project, blocked, harm):
    HARMS[harm](path := next(Path(project.store).rglob("comparison.json")))
    with pytest.raises(StoreError, match=f"{re.escape(str(path))} is .*passline compare"):
        find_comparison(Store(project.store), blocked.comparison_id)
    assert compare(project, blocked).returncode == 1
    assert find_comparison(Store(project.store), blocked.comparison_id).verdict == "fail"


@pytest.mark.parametrize("harm", ["cut", "deleted"])
def test_a_notebook_is_told_too_but_only_of_the_views_that_it_opens(project, blocked, harm):
    path = harmed(project, "outputs", harm)
    with pytest.raises(StoreError, match=re.escape(str(path))):
        connect(project.store)
    with connect(project.store, ["runs"]) as db:
        assert db.sql("SELECT count(*) FROM runs").fetchall() == [(2,)]


def test_a_damaged_object_on_s3_is_named_by_its_address(project, minio_bucket):
    store, key = Store(minio_bucket), "gates/suite=s/comparison_id=c/data.parquet"
    store.publish(key, "PAR1 and no more")
    named = f"{minio_bucket}/{key} is damaged"
    with pytest.raises(StoreError, match=named):
        store.read_rows(GATES)
    with pytest.raises(StoreError, match=named), Workspace(store) as space:
        space.attach("gates", GATES)
    assert named in project.command("sql", "FROM stored_gates", "--store", minio_bucket).stderr
