"""A model's tools: whether a call fits one, and its result. Importing this is slow, so only a system with tools does."""

import asyncio
import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from ...schemas.errors import InputError
from ...schemas.systems import ModelSystem, Tool
from ...schemas.values import as_output
from ..readers.documents import parse_json
from .importing import import_function
from .pieces import Pieces
from .replies import Call, Fields, Reply, parse_reply, storable
from .running import Runner
from .tool_names import offered_in_params


class Toolbox:
    def __init__(self, settings: ModelSystem, place: str) -> None:
        self._timeout_s, self._max_bytes = settings.timeout_s, settings.max_reply_bytes
        self._runner = Runner(self._max_bytes)
        self._validators: dict[str, Any] = {}
        self._functions: dict[str, Callable[..., Any]] = {}
        self._want_the_case: set[str] = set()
        self._only_offered = offered_in_params(settings)
        for index, tool in enumerate(settings.tools):
            self._validators[tool.name] = _validator(tool.parameters, f"{place}.tools[{index}].parameters")
            self._load(tool, settings, f"{place}.tools[{index}]")

    def fault_in(self, call: Call) -> str | None:
        """Why a call cannot be made."""
        if not isinstance(call.name, str) or call.name not in (*self._validators, *self._only_offered):
            return f"the model called '{call.name}', which is not one of its tools ({', '.join(self._validators)})"
        if call.name not in self._validators:
            return None
        if not isinstance(arguments := _arguments_of(call), dict):
            return f"the arguments of {call.name} are not a JSON object with distinct keys: {as_output(call.arguments)[:200]}"
        try:
            error = best_match(self._validators[call.name].iter_errors(arguments))
        except (RecursionError, ArithmeticError) as trouble:
            return f"the arguments of {call.name} could not be validated ({type(trouble).__name__})"
        return error and f"the arguments of {call.name} do not fit its schema: {error.json_path}: {error.message}"

    def can_answer(self, call: Call, case: Fields) -> bool:
        return call.name in self._functions or (
            call.name in self._validators and call.name in case.get("tool_results", {})
        )

    async def answer(self, call: Call, case: Fields) -> Reply:
        """The result as the reply's output, or how the tool's function failed."""
        if call.name in (given := case.get("tool_results", {})):
            return Reply("ok", as_output(given[call.name]))
        # A function that changes an argument must not change the transcript, or the case.
        arguments = deepcopy(_arguments_of(call) | ({"case": case} if call.name in self._want_the_case else {}))
        try:
            async with asyncio.timeout(self._timeout_s):
                reply = await self._runner.reply(
                    partial(self._functions[call.name], **arguments), Pieces(self._max_bytes), self._runner.as_text
                )
        except TimeoutError:
            return Reply("timeout", error=f"the tool {call.name} gave no result within {self._timeout_s:.3g} s")
        if reply.output is None:
            return Reply(reply.status, error=f"the tool {call.name} failed: {reply.error}")
        return Reply("ok", storable(reply.output))

    def close(self) -> None:
        self._runner.close()

    def _load(self, tool: Tool, settings: ModelSystem, place: str) -> None:
        if not tool.function:
            return
        function = self._functions[tool.name] = import_function(
            tool.function, settings.path, place, settings.reading, must_be_there="path" in settings.model_fields_set
        )
        signature, names = inspect.signature(function), list(tool.parameters.get("properties", {}))
        if "case" in signature.parameters and "case" not in names:
            self._want_the_case.add(tool.name)
        try:
            signature.bind_partial(**dict.fromkeys(names))
        except TypeError as error:
            raise InputError(f"{place}: {tool.function} must take the tool's parameters by name: {error}") from error


def _arguments_of(call: Call) -> Any:
    """None for text that is not JSON, or that repeats a key: the tool and a check could each take another value."""
    if not isinstance(call.arguments, str):
        return {} if call.arguments is None else call.arguments
    text = call.arguments.strip() or "{}"
    try:
        parse_json(text, "arguments")
    except InputError:
        return None
    return parse_reply(text)


def _validator(schema: dict[str, Any], place: str) -> Any:
    kind = validator_for(schema, default=Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise InputError(f"{place} is not a valid JSON Schema at {error.json_path}: {error.message}") from error
    root = Resource.from_contents(schema, default_specification=DRAFT202012)
    # An empty registry fetches nothing; the library's default one would.
    _check_references(root, Registry().resolver_with_root(root), place)
    return kind(schema, registry=Registry())


def _check_references(part: Resource, resolver: Any, place: str) -> None:
    for keyword in {"$ref", "$dynamicRef"}.intersection(part.contents if isinstance(part.contents, dict) else ()):
        try:
            resolver.lookup(part.contents[keyword])
        except Unresolvable as error:
            raise InputError(
                f"{place}: {keyword} '{part.contents[keyword]}' is not in the schema; put it under $defs"
            ) from error
    for inner in part.subresources():
        _check_references(inner, resolver.in_subresource(inner), place)
