"""Rows in a workspace, handed from one function to the next by name. Each name is new, so no caller can assume it."""

from itertools import count
from typing import Any

import pyarrow as pa

from ..schemas.tables.table import Table
from .workspace import Workspace

Relation = str
"""The name of a table or a view."""

_numbers = count(1)


def new_name(stem: str) -> Relation:
    return f"{stem}_{next(_numbers)}"


def new_table(space: Workspace, stem: str, query: str, /, **parameters: Any) -> Relation:
    space.run(f"CREATE TEMP TABLE {(name := new_name(stem))} AS\n{query}", **parameters)
    return name


def new_view(space: Workspace, stem: str, query: str) -> Relation:
    space.run(f"CREATE TEMP VIEW {(name := new_name(stem))} AS\n{query}")
    return name


def stored_rows(space: Workspace, table: Table, **partition: str) -> Relation:
    space.attach(name := new_name(table.name), table, **partition)
    return name


def given_rows(space: Workspace, rows: pa.Table) -> Relation:
    space.db.register(name := new_name("given"), rows)
    return name


def over(query: str, /, **relations: Relation) -> str:
    """A SQL file's query, with each name that it reads standing for the given relation."""
    names = ", ".join(f"{name} AS NOT MATERIALIZED (FROM {relation})" for name, relation in relations.items())
    return f"WITH {names}\nFROM (\n{query}\n)"
