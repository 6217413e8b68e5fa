import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["cli", "web", "api", "flows", "tasks", "lib", "store", "schemas"]
STEPS = {path.parent.name for path in ROOT.glob("tasks/*/__init__.py")}


def imported_by(source, package):
    """Each name that a module imports, in full and in parts, however the import is written."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*base.split("."), alias.name] for alias in node.names)


def imports(of):
    """(importer, imported) for every import of a top-level package, without that package's name."""
    for path in (path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")):
        module = list(path.relative_to(ROOT).with_suffix("").parts)
        for name in imported_by(path.read_text(), ".".join(["passline", *module[:-1]])):
            if name[0] == of:
                yield module, name[1:]


@pytest.mark.parametrize(
    "line", ["import passline.cli.main", "from passline.cli import main", "from ...cli import main"]
)
def test_an_import_is_seen_however_it_is_written(line):
    assert list(imported_by(line, "passline.lib.display")) == [["passline", "cli", "main"]]


def test_imports_run_one_way():
    found = list(imports("passline"))
    assert len(found) > 100
    assert [pair for pair in found if LAYERS.index(pair[1][0]) < LAYERS.index(pair[0][0])] == []


def test_no_step_imports_another():
    assert {"fetching", "calling", "grading"} < STEPS
    inside_tasks = [pair for pair in imports("passline") if pair[0][0] == pair[1][0] == "tasks"]
    assert [(importer, imported) for importer, imported in inside_tasks if imported[1] in STEPS - {importer[1]}] == []


def test_nothing_below_the_steps_imports_prefect():
    layers = {importer[0] for package in ("prefect", "prefect_dask") for importer, _ in imports(package)}
    assert layers == {"cli", "flows", "tasks"}
