"""report.html: one file that needs no network. The workbench shows the same page, with its own list of cases."""

from typing import Any, NamedTuple

from markupsafe import Markup

from ..judges.figures import judge_rows
from . import charts, figures
from .examples import Example, read_examples
from .links import file_link
from .outline import Group, Outline
from .records import Records
from .rendering import assets, templates_in
from .tables import Tables

PAGE_BYTES = 4_900_000
_FILTERS_BYTES = 600_000
"""Kept free for the list's filters and the table of flaky cases, which depend on the cases that are shown."""


class Card(NamedTuple):
    id: str
    category: str | None
    failed: list[str]
    html: Markup


def page_values(records: Records, outline: Outline) -> dict[str, Any]:
    """All that page.html.j2 needs, but for its cases and its links."""
    comparison = outline.comparison
    return {
        "comparison": comparison,
        "sides": figures.sides(comparison),
        "outline": outline,
        "records": records,
        "histogram": charts.latency_histogram(records),
        "categories": charts.categories_by_urgency(comparison),
        "judge_rows": [figures.Row(*row) for row in judge_rows(list(figures.sides(comparison).values()))],
        "system_rows": charts.system_rows(comparison),
    }


def render_page(records: Records, outline: Outline) -> str:
    page = templates_in().get_template("page.html.j2")
    values = page_values(records, outline) | assets()
    values["link"] = file_link(outline.comparison)
    values["hides_cases"] = records.space.value(f"SELECT bool_or(NOT {records.may_show}) FROM cases")
    bare = page.render(values, cards={group.kind: [] for group in outline.groups})
    if not outline.groups:
        return bare
    return page.render(values, cards=_cards(records, outline.groups, PAGE_BYTES - _FILTERS_BYTES - len(bare.encode())))


def render_card(example: Example, tables: Tables, **values: Any) -> Markup:
    """The one way in which a case is shown."""
    template = templates_in().get_template("case.html.j2")
    defaults = {"is_open": False, "href": None, "badges": ()}
    return Markup(template.render(defaults | values, example=example, shown=tables.shown, sides=tables.shown.sides))


def _cards(records: Records, groups: list[Group], room: int) -> dict[str, list[Card]]:
    """The examples of each kind. The kinds take turns, the first four at a time, so that each gets some of the room."""
    turns = sorted(
        (place if number else place // 4, number, place)
        for number, group in enumerate(groups)
        for place in range(len(group.cases))
    )
    cards: dict[str, list[Card]] = {group.kind: [] for group in groups}
    for example in read_examples(records, [(groups[n].kind, groups[n].cases[place]) for _, n, place in turns]):
        html = render_card(example, records, is_open=example.kind == groups[0].kind and len(cards[example.kind]) < 3)
        if (room := room - len(html.encode())) < 0:
            break
        cards[example.kind].append(Card(example.listed.id, example.listed.category, example.failed, html))
    return cards
