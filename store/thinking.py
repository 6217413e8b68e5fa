"""The SQL macros that set thinking apart. Grading, reports and `show` share them."""

from .workspace import Workspace, sql_beside

THINKING_MACROS = sql_beside(__file__, "thinking")


def thinking_apart(space: Workspace, outputs: str) -> str:
    """An expression over those outputs for `{thinking, rest}`, as people are shown them."""
    # The macros take longer to bind than a small report takes to write.
    if not space.value(f"SELECT count(*) FROM {outputs} WHERE regexp_matches(output, '(?i)<|.u003c')"):
        return "{thinking: reasoning, rest: output}"
    space.run(THINKING_MACROS.replace("CREATE MACRO", "CREATE OR REPLACE MACRO"))
    return "thinking_apart(output, reasoning)"
