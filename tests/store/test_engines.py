import duckdb
import pyarrow as pa
import pytest
from passline.store.store import Store
from passline.store.workspace import Workspace


def adding(number):
    return lambda text: f"{text}{number}"


def test_a_workspace_finds_nothing_of_the_one_before_and_leaves_no_file(project, monkeypatch):
    scratch = project.write("scratch/kept", "").parent
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    for number in range(4):
        with Workspace(Store(project.store)) as space:
            assert space.run("SHOW ALL TABLES") == []
            assert space.value("SELECT current_setting('partitioned_write_flush_threshold')") != 7
            space.run("CREATE TABLE plain AS SELECT 1; CREATE TEMP TABLE brief AS SELECT 1; CREATE MACRO one() AS 1")
            space.attach_rows("given", pa.table({"a": [1]}))
            space.define_function("mine", adding(number))
            assert space.value("SELECT mine('n')") == f"n{number}"
            if number == 1:
                space.configure("partitioned_write_flush_threshold", "7")
    assert [path.name for path in scratch.iterdir()] == ["kept"]


def test_two_open_workspaces_share_nothing(project):
    with Workspace(Store(project.store)) as one, Workspace(Store(project.store)) as other:
        one.define_function("mine", lambda text: text)
        with pytest.raises(duckdb.CatalogException):
            other.run("SELECT mine('a')")
