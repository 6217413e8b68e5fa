"""The SQL macros, such as `readings` and `says`."""

import re
from functools import cache

import pyarrow as pa

from ...store.thinking import THINKING_MACROS
from ...store.workspace import Workspace, sql_beside

_FILES = ("macros", "wording", "quoting", "markers", "calls")


def names_in(sql: str) -> set[str]:
    """The words of some SQL, outside its comments, strings and parameters."""
    return set(re.findall(r"(?<![$\w])\w+", re.sub(r"--.*|'[^']*'", " ", sql)))


@cache
def _macros() -> dict[str, str]:
    """Each one's statement, after those that it uses."""
    text = THINKING_MACROS + "".join(sql_beside(__file__, name) for name in _FILES)
    return {
        found[2]: f"CREATE OR REPLACE {found[1]}" for found in re.finditer(r"(?ms)^CREATE (MACRO (\w+).*?;)$", text)
    }


def define_matching(space: Workspace, for_sql: str | None = None) -> None:
    """All the macros, or just those that `for_sql` needs, since each takes time to bind. Once for a workspace."""
    needed = set(_macros()) if for_sql is None else names_in(for_sql)
    for name, statement in reversed(_macros().items()):
        if name in needed:
            needed |= names_in(statement)
    if "decomposed" in needed:
        space.define_function("decomposed", _decomposed, type="arrow")
    space.run("\n".join(statement for name, statement in _macros().items() if name in needed))


def _decomposed(texts: pa.Array) -> pa.Array:
    import pyarrow.compute as pc  # slow to import, and ASCII text never gets here

    return pc.call_function("utf8_normalize", [texts], pc.Utf8NormalizeOptions("NFKD"))
