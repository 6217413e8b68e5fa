"""Telling the judges whose requests differ from the first release's, so that their stored replies are not reused."""

from ...schemas.systems import System
from ..suites.placeholders import OPENS_A_TAG, texts_in

_TEXT = '<It\'s "this" & that>'
_CASE = {
    "id": "example",
    "question": _TEXT,
    "context": [{"id": "source", "text": _TEXT}],
    "vars": {"question": _TEXT, "answer": _TEXT, "instructions": _TEXT},
}


def is_asked_otherwise(settings: System) -> bool:
    """That release left an address unfilled, and spelt values as plain Jinja does."""

    def templates(*keys: str) -> list[str]:
        texts = texts_in([getattr(settings, key, None) for key in keys])
        return [text for text in texts if OPENS_A_TAG.search(text) and text != "{{ question }}"]

    return (
        bool(templates("url", "base_url", "headers") and not getattr(settings, "login", None))
        or any(_differs(text, keeps_type=False) for text in templates("prompt", "system_prompt"))
        or any(_differs(text, keeps_type=True) for text in templates("body"))
    )


def _differs(source: str, keeps_type: bool) -> bool:
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    from ..systems.templates import json_template, text_template

    jinja = ImmutableSandboxedEnvironment(keep_trailing_newline=True)
    jinja.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    try:
        sent = (json_template if keeps_type else text_template)(source, "")(_CASE)
        return isinstance(sent, str) and sent != jinja.from_string(source).render(_CASE)
    except Exception:  # the rehearsal reports a template's mistakes
        return False
