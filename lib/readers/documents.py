"""JSON and YAML, read so that nothing is silently dropped or retyped."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any, ClassVar

import yaml

from ...schemas.errors import InputError
from ...schemas.values import WrittenFloat
from .limits import MAX_ALIASED_BYTES, MAX_ALIASED_VALUES, MAX_NESTING, over

_TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep"


class Repeating(dict[str, Any]):
    """A JSON object that gives a key more than once."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs
        self.problem = f"the key '{Counter(key for key, _ in pairs).most_common(1)[0][0]}' is given twice"


def _keep_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    return found if len(found) == len(pairs) else Repeating(pairs)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError(Repeating(pairs).problem)
    return found


_decode = json.JSONDecoder(object_pairs_hook=_refuse_repeated_keys, parse_float=WrittenFloat).decode
_decode_repeating = json.JSONDecoder(object_pairs_hook=_keep_repeated_keys, parse_float=WrittenFloat).decode
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def parse_json(text: str, place: str, keep_repeated_keys: bool = False) -> Any:
    try:
        value = _decode_repeating(text) if keep_repeated_keys else _decode(text)
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, " if "\n" in text.rstrip() else ""
        hint = "; a file of one object a line should end in .jsonl" if position and error.msg == "Extra data" else ""
        raise InputError(f"{place}: not valid JSON at {position}column {error.colno}: {error.msg}{hint}") from error
    except ValueError as error:
        raise InputError(f"{place}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{place}: the JSON {_TOO_DEEP}") from error
    if len(text) > 2 * MAX_NESTING and text.count("[") + text.count("{") > MAX_NESTING and _is_too_deep(value):
        raise InputError(f"{place}: the JSON {_TOO_DEEP}")
    return value


def as_written(value: Any) -> str:
    """A parsed value as JSON again, with its repeated keys and the spelling of its numbers."""
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_encode(str(key))}: {as_written(item)}" for key, item in pairs_of(value)]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_written, value)) + "]"
    if isinstance(value, WrittenFloat) and not value.spelling.startswith((".", "-.")):  # YAML's .5 is not JSON
        return value.spelling
    return _encode(value)


def pairs_of(value: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    return value.pairs if isinstance(value, Repeating) else value.items()


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if not (containers := [item for item in level if isinstance(item, list | dict)]):
            return False
        level = chain.from_iterable(
            (child for _, child in pairs_of(item)) if isinstance(item, dict) else item for item in containers
        )
    return True


class _Loader(yaml.SafeLoader):
    """Only JSON's scalars are typed, so `no`, `007`, `12:30` and dates stay text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # pyright: ignore[reportIncompatibleVariableOverride]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "a key must be text; put quotes around a value that starts with '{{'"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        self.flatten_mapping(node)
        # Keys stay text, or 1.1 and 1.10 would be one key.
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"0|-?[1-9][0-9]*",
    "float": r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), None)
_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: WrittenFloat(node.value))


def parse_yaml(text: str, name: str) -> tuple[Any, yaml.Node | None]:
    """The document, and its nodes, which know their lines."""
    try:
        loader = _Loader(text)
        if (root := loader.get_single_node()) is None:
            return None, None
        values, characters = _expanded_size(root, {})
        if values > len(text) + MAX_ALIASED_VALUES:
            raise InputError(f"{name}: its aliases expand to more than {MAX_ALIASED_VALUES:,} values")
        if characters > MAX_ALIASED_BYTES:
            raise InputError(f"{name}: with its aliases expanded, it is {over(MAX_ALIASED_BYTES)}")
        if _is_too_deep(document := loader.construct_document(root)):
            raise InputError(f"{name}: the YAML {_TOO_DEEP}")
        return document, root
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{name}: not valid YAML: {error}") from error
    except RecursionError as error:
        raise InputError(f"{name}: the YAML {_TOO_DEEP}, or an alias contains itself") from error


def _expanded_size(node: yaml.Node, sizes: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """How many values and characters a node stands for."""
    if isinstance(node, yaml.ScalarNode):
        return 1, len(node.value)
    if id(node) not in sizes:
        children = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        inside = [_expanded_size(child, sizes) for child in children]
        sizes[id(node)] = 1 + sum(values for values, _ in inside), sum(characters for _, characters in inside)
    return sizes[id(node)]


def line_of(node: yaml.Node, path: tuple[str | int, ...]) -> int:
    """The line of the deepest part of a path that the document has."""
    line = node.start_mark.line
    for part in path:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    line, node = key.start_mark.line, value
                    break
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
    return line + 1
