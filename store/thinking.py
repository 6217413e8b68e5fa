"""The SQL macros that set thinking apart. Grading, reports and `show` share them."""

from ..schemas.layout import CLOSES_THINKING, THINKING_TAG, THINKING_WORDS
from .workspace import Workspace, sql_beside

_PATTERNS = {
    "thinking_word": "|".join(THINKING_WORDS),
    "thinking_block": "|".join(f"<{word}>.*?</{word}>" for word in THINKING_WORDS),
    "thinking_tag": THINKING_TAG,
    "thinking_end": CLOSES_THINKING,
}
THINKING_MACROS = "".join(f"CREATE MACRO {name}() AS '(?:{pattern})';\n" for name, pattern in _PATTERNS.items())
THINKING_MACROS += sql_beside(__file__, "thinking")


def thinking_apart(space: Workspace, outputs: str) -> str:
    """An expression over those outputs for `{thinking, rest}`, as people are shown them."""
    # The macros take longer to bind than a small report takes to write.
    if not space.value(f"SELECT count(*) FROM {outputs} WHERE regexp_matches(output, '(?i)<|.u003c|THINK]')"):
        return "{thinking: reasoning, rest: output}"
    space.run(THINKING_MACROS.replace("CREATE MACRO", "CREATE OR REPLACE MACRO"))
    return "thinking_apart(output, reasoning)"
