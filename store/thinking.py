"""The SQL macros that set thinking apart. Grading, reports and `show` share them."""

from .workspace import sql_beside

THINKING_MACROS = sql_beside(__file__, "thinking")
