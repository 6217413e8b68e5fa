"""The SQL macros, such as `readings` and `says`."""

import re
from functools import cache

import pyarrow as pa

from ...store.thinking import THINKING_MACROS
from ...store.workspace import Workspace, sql_beside

_FILES = ("macros", "wording", "quoting", "markers", "calls", "numbers", "options")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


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
    """In Unicode's compatibility form, with the digits of every script as 0 to 9."""
    import pyarrow.compute as pc  # slow to import, and ASCII text never gets here

    texts = pc.call_function("utf8_normalize", [texts], pc.Utf8NormalizeOptions("NFKD"))
    has_other_digits = pc.call_function("match_substring_regex", [texts], pc.MatchSubstringOptions(r"[^\P{Nd}0-9]"))
    if not has_other_digits.to_numpy(zero_copy_only=False).any():
        return texts
    return pa.array([text and _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text) for text in texts.to_pylist()])
