"""A hash of the code and libraries that decide a grade. Comments, docstrings and spacing are no part of it."""

import ast
from functools import cache
from itertools import pairwise
from pathlib import Path

import duckdb
import pyarrow as pa

from ...schemas.values import digest

_ROOT = Path(__file__).parents[2]
DECIDING = (
    *("lib/checks/**/*", "lib/matching/**/*", "lib/judges/sql/*", "lib/judges/verdicts.py"),
    *("lib/monitoring/sql/*", "schemas/checks.py", "schemas/layout.py", "schemas/values.py", "store/relations.py"),
)
"""A test holds that whatever else they import cannot change a grade."""
_NOT_DECIDING = ("corruptions.py", "fingerprint.py")


def deciding_files(root: Path = _ROOT) -> list[Path]:
    found = (path for pattern in DECIDING for path in root.glob(pattern))
    return sorted(path for path in found if path.suffix in (".py", ".sql") and path.name not in _NOT_DECIDING)


@cache
def code_version(root: Path = _ROOT) -> str:
    meanings = {
        path.relative_to(root).as_posix(): (sql_meaning if path.suffix == ".sql" else python_meaning)(
            path.read_text("utf-8")
        )
        for path in deciding_files(root)
    }
    return digest([meanings, duckdb.__version__, pa.__version__])


def sql_meaning(sql: str) -> list[str]:
    """Its tokens, as DuckDB reads them."""
    text = sql.encode()
    starts = [*duckdb.tokenize(sql), (len(text), None)]
    return [
        text[start:end].decode().rstrip()
        for (start, kind), (end, _) in pairwise(starts)
        if kind != duckdb.token_type.comment
    ]


def python_meaning(source: str) -> str:
    tree = ast.parse(source)
    _drop_docstrings(tree)
    return ast.dump(tree, annotate_fields=False)


def _drop_docstrings(node: ast.AST) -> None:
    if isinstance(body := getattr(node, "body", None), list):
        body[:] = [each for each in body if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))]
        for statement in body:
            _drop_docstrings(statement)
