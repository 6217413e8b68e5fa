"""What a release fixed: the stores that it wrote, and the names that programs use."""

import inspect
import json
from collections import defaultdict
from pathlib import Path

import click
from passline import api, flows, store
from passline.api._arguments import Arguments
from passline.cli.main import passline
from passline.cli.terminal import as_json
from passline.schemas.canaries import CanaryPlan
from passline.schemas.cases import Case
from passline.schemas.editors import suite_schema
from passline.schemas.privacy import Policy
from passline.store.analysts import describe_views
from pydantic import BaseModel

FIXTURES = Path(__file__).parents[1] / "compatibility"


def view_rows(location, view):
    with store.connect(location, [view]) as db:
        return as_json(db.sql(f"FROM {view}").to_arrow_table().to_pylist())


def as_set(rows, columns):
    return sorted(json.dumps([row[column] for column in columns]) for row in rows)


def commands(command=passline, name="passline"):
    yield name, command
    for child_name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {child_name}")


def public_names():
    """Each public thing, with the names in it."""
    names = {"module passline.flows": flows.__all__, "module passline.store": store.__all__}
    names |= {"module passline.api": api.__all__, "function passline.api:run": ["1:suite", *Arguments.__annotations__]}
    names["class passline.api:Result"] = ["comparison", *(name for name in vars(api.Result) if name[0] != "_")]
    for name, command in commands():
        flags = [
            flag
            for each in command.params
            if isinstance(each, click.Option)
            for flag in each.opts + each.secondary_opts
        ]
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        names[f"command {name}"] = [*(f"argument{n}" for n, _ in enumerate(arguments, 1)), *flags]
    public = [getattr(flows, name) for name in flows.__all__]
    for function in [store.connect, *(each.fn for each in public if hasattr(each, "fn"))]:
        names[f"function {function.__module__}:{function.__name__}"] = [
            (each.name if each.kind is each.KEYWORD_ONLY else f"{place}:{each.name}")
            + ("" if each.default is each.empty else f"={each.default!r}")
            for place, each in enumerate(inspect.signature(function).parameters.values(), 1)
        ]
    for model in (each for each in public if isinstance(each, type) and issubclass(each, BaseModel)):
        names |= _keys(f"result {model.__name__}", model.model_json_schema(mode="serialization"))
    for file, model in {"plan": CanaryPlan, "policy": Policy, "case": Case}.items():
        names |= _keys(f"file {file}", model.model_json_schema())
    names |= _keys("file suite", suite_schema())
    for view in describe_views():
        names[f"view {view['view']}"] = [column["name"] for column in view["columns"]]
    return names


def _keys(thing, schema):
    """The keys and allowed words at each place in a document. The names of the models behind it are private."""
    found = defaultdict(list)

    def walk(place, node, within):
        if reference := node.get("$ref"):
            if reference not in within:
                walk(place, schema["$defs"][reference.rpartition("/")[2]], [*within, reference])
            return
        for type, reference in node.get("discriminator", {}).get("mapping", {}).items():
            walk(f"{place}({type})", {"$ref": reference}, within)
        for word in node.get("enum", []):
            found[place].append(f"={word}")
        for key, child in node.get("properties", {}).items():
            found[place].append(key)
            walk(f"{place}.{key}", child, within)
        for child in (*node.get("anyOf", []), node.get("items"), node.get("additionalProperties")):
            if isinstance(child, dict):
                walk(place, child, within)

    walk(f"{thing} $", schema, [])
    return found
