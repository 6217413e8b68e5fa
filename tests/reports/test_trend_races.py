import pytest
from passline.lib.trends import publishing
from passline.lib.trends.pruning import prune_indexes
from passline.store.store import Store

from support.project import yes_cases


@pytest.mark.parametrize("slow_writer", ["a run", "retention"])
def test_a_run_that_finishes_while_the_page_is_being_written_is_on_it(project, monkeypatch, slow_writer):
    project.define(yes_cases(1))
    project.record("app", {"c000": "yes"})
    project.evaluate("app")
    render = publishing.render_index

    def overtaken(*arguments):
        monkeypatch.setattr(publishing, "render_index", render)
        project.evaluate("app")
        return render(*arguments)

    monkeypatch.setattr(publishing, "render_index", overtaken)
    project.evaluate("app") if slow_writer == "a run" else prune_indexes(Store(project.store))

    ids = [id for (id,) in project.sql("SELECT comparison_id FROM comparisons")]
    assert len(ids) == (3 if slow_writer == "a run" else 2)
    for name in ("index.html", "index.json"):
        text = (project.folder / "store/reports/test" / name).read_text()
        assert [id for id in ids if id not in text] == []
