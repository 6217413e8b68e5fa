"""Running an analyst's SQL, once or at a prompt."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from uuid import uuid4

import click
import duckdb
import pyarrow as pa

from ..lib.display.text import visible
from ..lib.readers.files import fetched
from ..lib.readers.sheets import field_name
from ..lib.readers.tables import read_table
from ..schemas.errors import InputError, PasslineError
from ..store.analysts import connect, describe_views, fault_of_the_store
from ..store.catalog import all_views, views_named_in
from .exporting import WRITERS, show_table
from .terminal import print_table

_BATCH_ROWS = 10_000
_KEYS = (
    "id", "case_id", "run_id", "comparison_id", "suite", "system", "model", "category", "tag", "question", "check_name",
    "app_version", "prompt_version", "index_version", "dataset_version",
)  # fmt: skip


def own_tables(given: Iterable[str]) -> dict[str, pa.Table]:
    """The rows of each `FILE` or `NAME=FILE`, by the name that a query calls them."""
    tables: dict[str, pa.Table] = {}
    for each in given:
        named = re.fullmatch(r"(\w+)=(.+)", each)
        with fetched(named[2] if named else each) as file:
            name = named[1].lower() if named else re.sub(r"\W+", "_", field_name(Path(file.name).name.split(".")[0]))
            if not name or name in tables or name in all_views() or name.startswith("stored_"):
                raise InputError(
                    f"{file.name} cannot be the table '{name}'; give it another name with --with NAME=FILE"
                )
            tables[name] = read_table(file, _KEYS)
    return tables


@contextmanager
def _connected(
    store: str | None, views: list[str] | None, own: dict[str, pa.Table]
) -> Iterator[duckdb.DuckDBPyConnection]:
    with connect(store, views) as db:
        for name, rows in own.items():
            db.register(name, rows)
        yield db


def run_query(store: str | None, query: str, format: str, output: Path | None, own: dict[str, pa.Table]) -> None:
    if not query.strip():
        raise InputError("The query is empty; `passline sql --help` has an example")
    with _connected(store, views_named_in(query), own) as db, _explained(store):
        if (relation := db.sql(query)) is None:
            raise InputError("That statement gives no rows, and the store is read-only")
        result = relation.to_arrow_reader(_BATCH_ROWS)
        if format == "table":
            show_table(result)
        elif output is None:
            WRITERS[format](result, sys.stdout.buffer)
        else:
            _save(result, format, output)


def prompt(store: str | None, own: dict[str, pa.Table] | None = None) -> None:
    with suppress(ImportError):
        import_module("readline")  # gives input() its history and editing
    with _connected(store, None, own or {}) as db:
        click.echo("End a query with ;   .views lists the views, .views NAME describes one, .quit leaves.")
        query = ""
        while True:
            try:
                line = input("     ...> " if query else "passline> ")
                command, *names = line.strip().rstrip(";").split() or [""]
                if not query and command in (".quit", ".exit"):
                    return
                if not query and command == ".views":
                    print_views(names)
                    continue
                query = f"{query}{line}\n".lstrip()
                if _is_complete(query):
                    statements, query = query, ""
                    with _explained(store):
                        if (relation := db.sql(statements)) is not None:
                            show_table(relation.to_arrow_reader(_BATCH_ROWS))
            except EOFError:
                return
            except KeyboardInterrupt:
                query = ""
                click.echo()
            except PasslineError as error:
                click.echo(visible(str(error)), err=True)


def print_views(names: list[str]) -> None:
    """The named views with their columns, or else a list of all views."""
    views = describe_views(names or None)
    if not names:
        print_table(["view", ""], ([view["view"], view["description"]] for view in views))
        return
    for view in views:
        click.echo(f"{click.style(view['view'], bold=True)}: {view['description']}\n")
        columns = ([each["name"], _short(each["type"]), each["description"]] for each in view["columns"])
        print_table(["column", "type", ""], columns)


def _short(type: str) -> str:
    return "STRUCT" + type.rpartition(")")[2] if type.startswith("STRUCT") else type.replace(" WITH TIME ZONE", "TZ")


def _is_complete(query: str) -> bool:
    """Whether it ends with a semicolon that is outside any string or comment."""
    tokens = [start for start, kind in duckdb.tokenize(query) if kind != duckdb.token_type.comment]
    return bool(tokens) and query.encode()[tokens[-1] :].startswith(b";")


def _save(result: pa.RecordBatchReader, format: str, output: Path) -> None:
    """A query that fails halfway leaves no file that looks whole, and spares the one that was there."""
    draft = output.with_name(f".{uuid4().hex}.draft")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}") from error
    try:
        with file:
            WRITERS[format](result, file)
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(store: str | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except duckdb.CatalogException as error:
        raise InputError(f"{error}\n`passline sql --describe` lists the views.") from error
    except (duckdb.Error, pa.ArrowException, OSError) as error:  # once rows flow, DuckDB's errors come through Arrow
        if fault := fault_of_the_store(store, error):
            raise fault from error
        if getattr(error, "errno", None):
            raise
        raise InputError(str(error)) from error
    except RuntimeError as error:
        if "interrupted" in str(error):  # DuckDB's form of Ctrl-C
            raise KeyboardInterrupt from error
        raise
