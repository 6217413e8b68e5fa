"""The files in views/: what each view reads, and what it and its columns mean.

A file's first line says what a row is. Lines of the form `-- column: meaning` describe the columns that it works out;
the others take their descriptions from the tables. `stored_NAME` is a table's files.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from ..schemas.tables import all_tables
from ..schemas.tables.table import Table

_PARTITIONS = {
    "suite": "The suite's name.",
    "run_id": "The run's id.",
    "comparison_id": "The comparison's id.",
    "ranking_id": "The ranking's id.",
    "dataset": "The dataset's name.",
    "dataset_version": "A hash of the dataset's cases.",
    "grader_version": "A hash of the suite's checks.",
}


@dataclass(frozen=True)
class View:
    name: str
    sql: str
    views: tuple[str, ...]
    tables: tuple[Table, ...]
    """Like `views`, those that it reads itself, in the order in which it names them."""

    @property
    def description(self) -> str:
        return self.sql.partition("\n")[0].removeprefix("-- ")

    def meaning(self, column: str) -> str | None:
        if written := re.search(rf"^-- {re.escape(column)}: (.+)", self.sql, re.MULTILINE):
            return written[1]
        renamed = re.search(rf"(?:SELECT|,)\s+(\w+) AS {re.escape(column)}\b", self.sql)
        name = renamed[1] if renamed else column
        stored = [each.description for table in self.tables for each in table.columns if each.name == name]
        inherited = [all_views()[view].meaning(name) for view in self.views]
        partitioned = [table.name for table in self.tables if name in table.partitions]
        # The first table gives the rows; a marker that it is joined with may use the name for something else.
        if self.tables and name in self.tables[0].partitions and name in _PARTITIONS:
            return _PARTITIONS[name]
        of_a_key = [_PARTITIONS.get(name) or f"The {name} that {table} is filed under." for table in partitioned]
        formulas = re.findall(rf"(\w+\([^()]*\)) AS {re.escape(column)}\b", self.sql)
        worked_out = [f"Worked out as {formula}." for formula in formulas]
        return next(filter(None, [*stored, *inherited, *of_a_key, *worked_out]), None)


@cache
def all_views() -> dict[str, View]:
    """Each view, after those that it reads."""
    texts = {path.stem: path.read_text("utf-8") for path in sorted(Path(__file__).with_name("views").glob("*.sql"))}
    tables = {f"stored_{table.name}": table for table in all_tables()}
    views = {}
    for name, sql in texts.items():
        code = re.sub(r"--.*", "", sql)
        sources = dict.fromkeys(re.findall(r"(?:FROM|JOIN)\s+(\w+)", code))
        reads = tuple(source for source in sources if source in texts and source != name)
        stored = tuple(tables[word] for word in dict.fromkeys(re.findall(r"\w+", code)) if word in tables)
        views[name] = View(name, sql.strip(), reads, stored)
    order = TopologicalSorter({name: view.views for name, view in views.items()}).static_order()
    return {name: views[name] for name in order}


def with_sources(names: Iterable[str]) -> list[View]:
    """The named views and all that they read, in an order in which they can be made."""
    wanted = set(names)
    for view in reversed(all_views().values()):
        if view.name in wanted:
            wanted.update(view.views)
    return [view for view in all_views().values() if view.name in wanted]


def tables_of(views: Iterable[View]) -> list[Table]:
    return list({table.name: table for view in views for table in view.tables}.values())


def views_named_in(query: str) -> list[str]:
    """The views that a query can be reading: those that it names, or all if it may look at the catalog."""
    words = set(re.findall(r"\w+", query.lower()))
    indirect = re.compile(r"show|pragma|query|query_table|information_schema|(duckdb|pg|sqlite|stored)_.*")
    return [name for name in all_views() if name in words or any(map(indirect.fullmatch, words))]
