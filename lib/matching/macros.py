"""The SQL macros, such as `readings` and `says`."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...store.workspace import Workspace, sql_beside

MACROS = sql_beside(__file__, "macros") + sql_beside(__file__, "wording")


def define_matching(space: Workspace) -> None:
    def decomposed(texts: pa.Array) -> pa.Array:
        return pc.call_function("utf8_normalize", [texts], pc.Utf8NormalizeOptions("NFKD"))

    define: Any = space.db.create_function
    define("decomposed", decomposed, ["VARCHAR"], "VARCHAR", type="arrow")
    space.run(MACROS)
