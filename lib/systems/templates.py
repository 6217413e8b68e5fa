"""Prompts and request bodies. The suite's text is the template; a case's text is only ever a value."""

from collections.abc import Callable
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic_core import to_jsonable_python

from ...schemas.cases import SENT_FIELDS
from ...schemas.errors import InputError

Render = Callable[[dict[str, Any]], Any]

_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True)
_JINJA.policies["json.dumps_kwargs"] = {"ensure_ascii": False}


def text_template(source: str, place: str) -> Render:
    if "{" not in source:
        return lambda _: source
    try:
        return _explained(_JINJA.from_string(source).render, place)
    except TemplateSyntaxError as error:
        raise InputError(f"{place}, line {error.lineno} of the template: {error.message}") from error


def json_template(source: Any, place: str) -> Render:
    """A JSON value whose strings are templates. One that is a lone `{{ expression }}` keeps the value's type."""
    if isinstance(source, dict):
        fields = {key: json_template(value, f"{place}.{key}") for key, value in source.items()}
        return lambda case: {key: render(case) for key, render in fields.items()}
    if isinstance(source, list):
        items = [json_template(value, f"{place}[{index}]") for index, value in enumerate(source)]
        return lambda case: [render(case) for render in items]
    if not isinstance(source, str):
        return lambda _: source
    as_text = text_template(source, place)
    if not _is_lone_expression(source):
        return as_text
    expression = _JINJA.compile_expression(source[2:-2].strip("-"), undefined_to_none=False)

    def value(case: dict[str, Any]) -> Any:
        # str() of an undefined value raises, naming it.
        return to_jsonable_python(expression(case), fallback=str)

    return _explained(value, place)


def _is_lone_expression(source: str) -> bool:
    body = _JINJA.parse(source).body
    outputs_one_thing = len(body) == 1 and isinstance(body[0], nodes.Output) and len(body[0].nodes) == 1
    return outputs_one_thing and source.startswith("{{") and source.endswith("}}")


def _explained(render: Render, place: str) -> Render:
    def rendered(case: dict[str, Any]) -> Any:
        try:
            return render(case)
        except Exception as error:  # a template's expression can raise anything
            raise InputError(
                f"{place} cannot be filled for the case '{case['id']}': {error}. "
                f"A template sees only those of {', '.join(SENT_FIELDS)} that the case has."
            ) from error

    return rendered
