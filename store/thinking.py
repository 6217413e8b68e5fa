"""The SQL macro `split_thinking(text)`, which gives `{thinking, answer}`. Grading, reports and views share it."""

from .workspace import sql_beside

THINKING_MACROS = sql_beside(__file__, "thinking")
