"""ranking.html: one file that needs no network, made of the parts of a comparison's page."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from ...schemas.plans import GradedRun
from ...schemas.rankings import Ranking
from ...store.holdout import may_show, record_reveal
from ...store.workspace import Workspace, sql_text
from ..redaction.redactor import Redactor
from ..reports.marking import Stretch, laid_out
from ..reports.rendering import assets, templates_in
from . import figures
from .cases import KINDS, ShownCase, read_shown
from .chart import quality_by_cost

TEMPLATES = Path(__file__).with_name("templates")
STYLE = TEMPLATES / "ranking.css"
_CASES_BYTES = 4_000_000


def render_ranking(space: Workspace, ranking: Ranking, runs: list[GradedRun], redactor: Redactor | None) -> str:
    """Also records the held-out cases that the page shows."""
    values = ranking_values(space, ranking, runs, redactor, ranking.revealed)
    held_out = (shown.id for shown, _ in values["cards"] if not may_show(shown.case["split"]))
    record_reveal(space.store, ranking.suite, held_out)
    return templates_in(TEMPLATES).get_template("ranking.html.j2").render(values | assets(STYLE))


def ranking_values(
    space: Workspace,
    ranking: Ranking,
    runs: list[GradedRun],
    redactor: Redactor | None,
    reveal: bool,
    served: bool = False,
) -> dict[str, Any]:
    by_id = {graded.run.run_id: graded for graded in runs}
    counts, cases = read_shown(space, [by_id[row.run_id] for row in ranking.systems], reveal, redactor)
    return {
        "ranking": ranking,
        "ranked": figures,
        "chart": quality_by_cost(ranking),
        "kinds": KINDS,
        "counts": counts,
        "cards": _cards(ranking, cases, served),
        "quoted_id": sql_text(ranking.ranking_id),
    }


def _cards(ranking: Ranking, cases: list[ShownCase], served: bool) -> list[tuple[ShownCase, Markup]]:
    template, cards, room = templates_in(TEMPLATES).get_template("variants.html.j2"), [], _CASES_BYTES
    for shown in cases:
        html = template.render(
            shown=shown, ranking=ranking, laid_out=laid_out, Stretch=Stretch, is_open=not cards, served=served
        )
        if (room := room - len(html.encode())) < 0 and cards:
            break
        cards.append((shown, Markup(html)))
    return cards
