"""ranking.html: one file that needs no network, made of the parts of a comparison's page."""

from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from markupsafe import Markup

from ...schemas.plans import GradedRun
from ...schemas.rankings import Ranking
from ...store.holdout import may_show, record_reveal
from ...store.workspace import Workspace, sql_text
from ..redaction.redactor import Redactor
from ..reports.marking import laid_out
from ..reports.page import EXAMPLES_BYTES, TEMPLATES, assets
from . import figures
from .cases import KINDS, ShownCase, read_shown
from .chart import quality_by_cost

_FOLDER = Path(__file__).with_name("templates")


@cache
def _templates() -> Environment:
    assert TEMPLATES.loader
    return TEMPLATES.overlay(loader=ChoiceLoader([FileSystemLoader(_FOLDER), TEMPLATES.loader]))


def render_ranking(space: Workspace, ranking: Ranking, runs: list[GradedRun], redactor: Redactor | None) -> str:
    """Also records the held-out cases that the page shows."""
    by_id = {graded.run.run_id: graded for graded in runs}
    counts, cases = read_shown(space, [by_id[row.run_id] for row in ranking.systems], ranking.revealed, redactor)
    cards = _cards(ranking, cases)
    record_reveal(space.store, ranking.suite, (shown.id for shown, _ in cards if not may_show(shown.case["split"])))
    return (
        _templates()
        .get_template("ranking.html.j2")
        .render(
            ranking=ranking,
            ranked=figures,
            chart=quality_by_cost(ranking),
            kinds=KINDS,
            counts=counts,
            cards=cards,
            quoted_id=sql_text(ranking.ranking_id),
            **assets((_FOLDER / "ranking.css").read_text("utf-8")),
        )
    )


def _cards(ranking: Ranking, cases: list[ShownCase]) -> list[tuple[ShownCase, Markup]]:
    template, cards, room = _templates().get_template("variants.html.j2"), [], EXAMPLES_BYTES
    for shown in cases:
        html = template.render(shown=shown, ranking=ranking, laid_out=laid_out, is_open=not cards)
        if (room := room - len(html.encode())) < 0 and cards:
            break
        cards.append((shown, Markup(html)))
    return cards
