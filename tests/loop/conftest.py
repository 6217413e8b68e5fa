import pytest
from passline.store import connect
from passline.store.catalog import views_named_in

from support.project import Project


@pytest.fixture(autouse=True)
def only_the_views_that_a_query_names(monkeypatch):
    """Opening them all takes longer than a small run, most of all on S3."""

    def sql(project, query):
        with connect(project.store, views_named_in(query)) as db:
            return db.execute(query).fetchall()

    monkeypatch.setattr(Project, "sql", sql)
