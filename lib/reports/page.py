"""report.html: one file that needs no network."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...schemas.results import ListedCase
from ...store.holdout import may_show
from ..display import transcripts, wording
from ..display.templates import compiled_cache
from ..display.text import clip, visible
from ..gates.verdicts import worst_first
from ..judges.figures import judge_rows, preference_rows
from . import charts, choices, figures
from .examples import MAX_CHARACTERS, anchor, read_examples
from .marking import marked
from .outline import Group, Outline
from .records import Records
from .transcripts import MAX_STEP_CHARACTERS

_FIRST_GROUP_EXAMPLES = 200
_OTHER_GROUP_EXAMPLES = 50
EXAMPLES_BYTES = 3_000_000
_FOLDER = Path(__file__).with_name("templates")


class Card(NamedTuple):
    listed: ListedCase
    html: Markup


def _shown(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    finalize=_shown,
    bytecode_cache=compiled_cache(__file__),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(clip=clip, anchor=anchor, shell=quote, number="{:,}".format)
TEMPLATES.globals.update(
    figures=figures,
    choices=choices,
    wording=wording,
    worst_first=worst_first,
    marked=marked,
    preference_rows=preference_rows,
    may_show=may_show,
    max_characters=MAX_CHARACTERS,
    transcripts=transcripts,
    max_step_characters=MAX_STEP_CHARACTERS,
)  # pyright: ignore


def render_page(records: Records, outline: Outline) -> str:
    comparison = outline.comparison
    return TEMPLATES.get_template("page.html.j2").render(
        comparison=comparison,
        sides=figures.sides(comparison),
        outline=outline,
        records=records,
        cards=_cards(records, outline.groups),
        hides_cases=records.space.value(f"SELECT bool_or(NOT {records.may_show}) FROM cases"),
        histogram=charts.latency_histogram(records),
        categories=charts.categories_by_urgency(comparison),
        judge_rows=[(*row, None) for row in judge_rows(list(figures.sides(comparison).values()))],
        system_rows=charts.system_rows(comparison),
        **assets(),
    )


def assets(more_style: str = "") -> dict[str, str]:
    """A page's `style` and `script`, and the `policy` that allows nothing else."""
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("report.css", "report.js"))
    style += more_style
    return {
        "style": Markup(style),
        "script": Markup(script),
        "policy": f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'; form-action 'none'",
    }


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _cards(records: Records, groups: list[Group]) -> dict[str, list[Card]]:
    """The examples of each kind. The kinds take turns, so that long outputs of one leave room for the others."""
    turns = sorted(
        (place, number)
        for number, group in enumerate(groups)
        for place in range(min(len(group.cases), _OTHER_GROUP_EXAMPLES if number else _FIRST_GROUP_EXAMPLES))
    )
    template, comparison = TEMPLATES.get_template("case.html.j2"), records.comparison
    cards: dict[str, list[Card]] = {group.kind: [] for group in groups}
    room = EXAMPLES_BYTES
    for example in read_examples(records, [(groups[number], groups[number].cases[place]) for place, number in turns]):
        is_open = example.kind == groups[0].kind and len(cards[example.kind]) < 3
        html = template.render(example=example, comparison=comparison, sides=figures.sides(comparison), is_open=is_open)
        room -= len(html.encode())
        if room < 0:
            break
        cards[example.kind].append(Card(example.listed, Markup(html)))
    return cards
