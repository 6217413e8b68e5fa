"""What tells one function of a program from another, or from itself after an edit."""

import dis
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from inspect import unwrap
from types import CodeType, FunctionType, MethodType
from typing import Any

from ..lib.checks.apart.worker import is_the_users

_PLAIN = str | bytes | int | float | None
_MAX_DEPTH = 20


def name_of(function: Any) -> str | None:
    while isinstance(function := unwrap(function), partial):
        function = function.func
    name = getattr(function, "__name__", type(function).__name__).lstrip("_") if callable(function) else ""
    return name[:80] if name.isascii() and name.isidentifier() else None


def hash_of(function: Any) -> str:
    """Of its code and arguments, and the functions and constants that it names. What it changes as it runs is left out."""
    return sha256(repr(_told(function, [])).encode()).hexdigest()[:8]


def _told(part: Any, within: list[int], is_an_argument: bool = False) -> Any:
    if isinstance(part, _PLAIN):
        return part
    if id(part) in within or len(within) > _MAX_DEPTH:
        return None
    told = partial(_told, within=[*within, id(part)], is_an_argument=is_an_argument)
    match part:
        case CodeType():
            return [part.co_code, part.co_names, told(part.co_consts)]
        case tuple():
            return [told(each) for each in part]
        case frozenset():
            return sorted(repr(told(each)) for each in part)
        # Any other list or dict may be a log or a cache.
        case list() | dict() if is_an_argument:
            return [told(each) for each in (part.items() if isinstance(part, dict) else part)]
        case partial():
            return [told(part.func, is_an_argument=False), told((part.args, part.keywords), is_an_argument=True)]
        case MethodType():
            return [told(part.__func__), _attributes(part.__self__, told)]
        case FunctionType():
            arguments = told((part.__defaults__, part.__kwdefaults__), is_an_argument=True)
            return [told(part.__code__), arguments, [told(each, is_an_argument=False) for each in _named_by(part)]]
    # Its `__wrapped__`, as under `functools.cache`, is among an object's attributes.
    return _attributes(part, told) if callable(part) and not isinstance(part, type) else None


def _named_by(function: FunctionType) -> Iterator[Any]:
    code, changed = function.__code__, _assigned(function.__code__)
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a cell that is still empty
            yield None if name in changed else cell.cell_contents
    # A library's decorator holds the user's function in a cell, and its own globals are no concern.
    file = function.__globals__.get("__file__")
    if not file or is_the_users("", file):
        yield from (function.__globals__.get(name) for name in _names(code) if name not in changed)


def _attributes(instance: Any, told: Any) -> Any:
    methods = {
        name: each
        for kind in type(instance).__mro__[::-1]
        for name, each in vars(kind).items()
        if isinstance(each, FunctionType)
    }
    changed = {name for method, each in methods.items() if method != "__init__" for name in _assigned(each.__code__)}
    own = {name: value for name, value in getattr(instance, "__dict__", {}).items() if name not in changed}
    return [[told(each.__code__) for each in methods.values()], told(tuple(own.items()), is_an_argument=False)]


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]


def _assigned(code: CodeType) -> set[str]:
    stores = ("STORE_DEREF", "STORE_GLOBAL", "STORE_ATTR")
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _assigned(each))
    return {step.argval for step in dis.get_instructions(code) if step.opname in stores}.union(inner)
