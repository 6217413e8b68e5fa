"""promptfoo's Nunjucks templates as Passline's. They are parsed, and never rendered."""

import json
import re
from collections.abc import Collection
from typing import Any

from jinja2 import TemplateError, meta

from ..suites.placeholders import OPENS_A_TAG, as_data
from ..systems.spelling import environment
from .account import NoEquivalent

FROM_THE_ENVIRONMENT = re.compile(r"\{\{\s*env\.([A-Za-z_]\w*)\s*\}\}")
_VARIABLE = re.compile(r"\{\{\s*([A-Za-z_]\w*)\s*\}\}")
_NUNJUCKS_FILTER = re.compile(r"(\|\s*)dump\b(?=[^{}]*\}\})")
_DEEPEST = 5


def as_setting(text: str) -> str:
    """Text for a suite, where `${NAME}` is filled in, and promptfoo's `{{ env.NAME }}` is not."""
    return FROM_THE_ENVIRONMENT.sub(r"${\1}", as_data(text))


def as_template(source: str, always_set: Collection[str], prompt: str | None = None) -> str:
    """Each variable as one of `vars`. `prompt` is the template that `{{ prompt }}` stands for in a request."""
    jinja, source = environment(), _NUNJUCKS_FILTER.sub(r"\1tojson", as_setting(source))
    pieces = re.split(r"\{\{\s*prompt\s*\}\}", source) if prompt is not None else [source]
    try:
        for piece in pieces:
            jinja.compile(piece, raw=True)
        return (prompt or "").join(_with_vars(piece, always_set, prompt is not None) for piece in pieces)
    except (TemplateError, RecursionError) as error:
        raise NoEquivalent(f"Its template is not one that Jinja reads: {error}") from error


def printed_in(source: str) -> set[str]:
    """The variables that a template prints as they are."""
    return set() if "{%" in source else set(_VARIABLE.findall(source))


def _with_vars(source: str, always_set: Collection[str], in_request: bool) -> str:
    names = meta.find_undeclared_variables(environment().parse(source))
    if own := names & {"env", "_conversation", *(("prompt", "sessionId") if in_request else ())}:
        raise NoEquivalent(f"Its template uses promptfoo's '{min(own)}' in a way that has no equivalent.")
    tokens = [(kind, text) for _, kind, text in environment().lex(source)]
    solid = [number for number, (kind, _) in enumerate(tokens) if kind != "whitespace"]
    words = ["", *(tokens[number][1] for number in solid), "", ""]
    written = [text for _, text in tokens]
    for position, number in enumerate(solid):
        before, name, after, then = words[position : position + 4]
        if tokens[number][0] != "name" or name not in names or before in (".", "|", "is") or after == "=":
            continue
        # Nunjucks prints nothing for a variable that a test lacks.
        minds_its_absence = after == "is" or (after == "|" and then in ("default", "d"))
        is_safe = name in always_set or minds_its_absence
        written[number] = "none" if name == "null" else f"vars.{name}" if is_safe else f"(vars.{name} | default(''))"
    return "".join(written)


def filled(text: str, variables: dict[str, Any]) -> str:
    """promptfoo renders a variable's and an assertion's value too. Only plain `{{ name }}` is done for it."""
    for _ in range(_DEEPEST):
        if not OPENS_A_TAG.search(text):
            return text
        text = _VARIABLE.sub(lambda name: as_printed(variables.get(name[1], name[0])), text)
        if len(text) > 2**24:
            break
    raise NoEquivalent("It has a template that is more than {{ name }} of one of the test's variables.")


def as_printed(value: Any) -> str:
    """As JavaScript prints it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else as_json(value)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
