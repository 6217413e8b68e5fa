"""Publishing a ranking."""

from ...lib.ranking.page import render_ranking
from ...lib.redaction.redactor import Redactor
from ...schemas.plans import GradedRun
from ...schemas.privacy import Redaction
from ...schemas.rankings import Ranking
from ...store.rankings import mark_ranked, ranking_key
from ...store.store import Store
from ...store.workspace import Workspace
from ..step import step
from .task import copy_out

RANKING_FILES: tuple[str, ...] = "ranking.json", "ranking.html"


@step
def publish_ranking(
    store: Store, ranking: Ranking, runs: list[GradedRun], out: str | None, redact: Redaction | None
) -> Ranking:
    """Write the page and the JSON, then the marker that makes the ranking exist."""
    if redactor := redact and Redactor(redact):
        _redact(ranking, redactor)
    ranking.report = store.url(ranking_key(ranking.suite, ranking.ranking_id, "ranking.html"))
    with Workspace(store) as space:
        texts = ranking.model_dump_json(indent=2) + "\n", render_ranking(space, ranking, runs, redactor)
    files = dict(zip(RANKING_FILES, texts, strict=True))
    for name, text in files.items():
        store.publish(ranking_key(ranking.suite, ranking.ranking_id, name), text)
    mark_ranked(store, ranking)
    copy_out(files, out)
    return ranking


def _redact(ranking: Ranking, redactor: Redactor) -> None:
    ranking.notes, ranking.warnings = redactor.value(ranking.notes), redactor.value(ranking.warnings)
    for row in ranking.systems:
        row.name, row.params = redactor.version(row.name), redactor.value(row.params)
