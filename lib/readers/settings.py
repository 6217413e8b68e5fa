"""Settings that a user wrote, in a YAML file or as options, validated."""

from collections.abc import Iterable
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ...schemas.errors import InputError
from .documents import line_of, parse_yaml
from .files import read_text, without_credentials
from .limits import MAX_SETTINGS_BYTES
from .problems import explain, unknown_key

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], **given: Any) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise InputError("\n".join(map(explain, error.errors()))) from error


def read_mapping(location: str, meant_as: str) -> tuple[dict[str, Any], yaml.Node]:
    """A file's keys, and its nodes. `meant_as` ends the message for a file that has none: "… is not a plan"."""
    name = without_credentials(location)
    written, root = parse_yaml(read_text(location, MAX_SETTINGS_BYTES), name)
    if not isinstance(written, dict) or root is None:
        raise InputError(f"{name} is not {meant_as}")
    return written, root


def read_settings(model: type[Model], location: str, meant_as: str) -> Model:
    written, root = read_mapping(location, meant_as)
    try:
        return model.model_validate(written)
    except ValidationError as error:
        raise refusal(without_credentials(location), root, error.errors()) from error


def refusal(name: str, root: yaml.Node, errors: Iterable[ErrorDetails]) -> InputError:
    """Each error with its line."""
    lines = []
    for error in errors:
        # A system's settings may hold a secret, and a webhook's address is one.
        message = explain(error, quote_input=error["loc"][:1] not in (("systems",), ("notify",)))
        place = error["loc"] if (key := unknown_key(error)) is None else (*error["loc"], key)
        lines.append(f"{name}, line {line_of(root, place)}: {message}")
    return InputError("\n".join(lines))
