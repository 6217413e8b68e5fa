from passline.store.ahead import opening_ahead
from passline.store.store import Store
from passline.store.workspace import Workspace


def test_a_database_opened_ahead_is_new_and_none_is_left_behind(project, monkeypatch):
    scratch = project.write("scratch/kept", "").parent
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with opening_ahead():
        for _ in range(3):
            with Workspace(Store(project.store)) as space:
                assert space.run("SHOW TABLES") == []
                space.run("CREATE TABLE left_over AS SELECT 1")
    assert [path.name for path in scratch.iterdir()] == ["kept"]
