"""A hash of the code and libraries that decide a grade. Comments, docstrings and spacing are no part of it."""

import ast
import re
from collections.abc import Iterator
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
    *(
        "schemas/base_check.py",
        "schemas/answer_checks.py",
        "schemas/judge_checks.py",
        "store/thinking.py",
        "store/sql/thinking.sql",
    ),
)
"""A test holds that whatever else they import cannot change a grade."""
_NOT_DECIDING = ("corruptions.py", "call_corruptions.py", "answer_corruptions.py", "fingerprint.py")
_STRINGS = [rf"{quote}(?:\\.|[^\\])*?{quote}" for quote in ('"""', "'''", '"', "'")]
_PYTHON_PIECE = re.compile("|".join([*_STRINGS, r"#[^\n]*", r"\n *(?=[^\s#])", r"""[^\s"'#]+"""]), re.DOTALL)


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


def python_meaning(source: str) -> list[str]:
    """Its strings, indents and other runs of characters. Dumping the tree would take three times as long."""
    lines = source.split("\n")
    for docstring in _docstrings(ast.parse(source)):
        for number in range(docstring.lineno - 1, docstring.end_lineno or 0):
            lines[number] = ""
    return [piece for piece in _PYTHON_PIECE.findall("\n".join(lines)) if piece[0] != "#"]


def _docstrings(node: ast.AST) -> Iterator[ast.Expr]:
    for statement in body if isinstance(body := getattr(node, "body", None), list) else ():
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            if isinstance(statement.value.value, str):
                yield statement
        else:
            yield from _docstrings(statement)
