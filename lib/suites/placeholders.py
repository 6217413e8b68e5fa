"""`${NAME}` and `${version.part}` in a suite, and which of them hold secrets."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from ...schemas.errors import InputError

PLACEHOLDER = re.compile(r"\$(\$?)\{([A-Za-z_][\w.]*)\}")
OPENS_A_TAG = re.compile(r"\{[{%#]")
_TAG = re.compile(r"(?s)\{\{.*?\}\}|\{%.*?%\}")
_PLAIN_IN_A_TAG = re.compile(r"[\w .:/@+=-]*")
_BREAK = "\ufdd0"
"""Keeps a value's brace from opening a tag until the template is parsed. Unicode leaves it to a program's own use."""
_SECRET_WORDS = {
    "key", "apikey", "token", "secret", "password", "passwd", "pass", "pwd",
    "auth", "authorization", "bearer", "cookie", "credential", "credentials", "signature", "sig",
}  # fmt: skip
_KINDS_OF_SECRET_KEY = {"api", "access", "app", "client", "license", "master", "private", "subscription"}


def sounds_secret(name: str) -> bool:
    """Whether the name of a VARIABLE, Some-Header or field says that it holds a secret."""
    words = set(re.split(r"[^a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))
    is_a_field = not name.isupper() and "-" not in name
    if is_a_field and len(words) > 1 and _KINDS_OF_SECRET_KEY.isdisjoint(words):
        words.discard("key")  # as in sort_key or index_key
    return not _SECRET_WORDS.isdisjoint(words)


def map_texts(value: Any, change: Callable[[str, str], Any], key: str = "") -> Any:
    """A JSON value with `change(text, its key)` in place of each text."""
    if isinstance(value, str):
        return change(value, key)
    if isinstance(value, dict):
        return {name: map_texts(item, change, str(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change, key) for item in value]
    return value


def texts_in(value: Any) -> list[str]:
    texts: list[str] = []
    map_texts(value, lambda text, _: texts.append(text))
    return texts


def as_data(text: str) -> str:
    """Text in which nothing will be filled in."""
    return PLACEHOLDER.sub(r"$\g<0>", text)


def inert(text: str) -> str:
    """Text that a template will print as it is."""
    return re.sub(r"\{(?=[{%#]|\Z)", "{" + _BREAK, text)


def as_filled(text: str) -> str:
    """Undoes `inert`."""
    return text.replace(_BREAK, "")


def fill(
    value: Any,
    place: str,
    versions: Mapping[str, str] | None = None,
    keep_secrets: bool = False,
    is_template: bool = False,
) -> Any:
    """Fill the placeholders in a JSON value. `$${` stands for a literal `${`.

    With `keep_secrets`, secret ones and escapes are left for a second pass, in the process that makes the calls.
    With `is_template`, what is filled in is made `inert`.
    """

    def fill_text(text: str, key: str) -> str:
        def replacement(match: re.Match[str]) -> str:
            escaped, name = match.groups()
            if escaped:
                return match[0] if keep_secrets else match[0][1:]
            if name.startswith("version."):
                part = name.removeprefix("version.")
                if not versions or part not in versions:
                    raise InputError(f"{place} uses {match[0]}; pass --version {part}=… or set it under 'versions'")
                filling = versions[part]
            elif name not in os.environ:
                raise InputError(f"{place} uses {match[0]}, but that environment variable is not set")
            elif keep_secrets and (sounds_secret(name) or sounds_secret(key)):
                return match[0]
            else:
                filling = os.environ[name]
            if is_template:
                filling = _into_a_template(filling, match, place)
            # What was filled in is data: the second pass must not find a placeholder in it.
            return as_data(filling) if keep_secrets else filling

        return PLACEHOLDER.sub(replacement, text)

    return map_texts(value, fill_text)


def _into_a_template(filling: str, placeholder: re.Match[str], place: str) -> str:
    text, start = placeholder.string, placeholder.start()
    if any(tag.start() < start < tag.end() for tag in _TAG.finditer(text)) and not _PLAIN_IN_A_TAG.fullmatch(filling):
        raise InputError(
            f"{place} has {placeholder[0]} inside a template's tag, where its value would be run; move it out"
        )
    ends_an_opening = text[:start].endswith("{") and filling[:1] in "{%#"
    return _BREAK * ends_an_opening + inert(filling)
