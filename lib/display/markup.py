"""Markdown in which text from data stays text."""

import re

from .text import one_line

_PLAIN_WORD = re.compile(
    r"\(?(?:\d\d:\d\d|[+-]?\d+(?:[.,/]\d+)*%?|(?!GH-)[^\W_]+(?:['_-][^\W_]+)*)\)?[.,;:]?", re.IGNORECASE
)


def code(text: str, width: int = 120) -> str:
    """Backslashes would not do: GitHub finds mentions and references after it has removed them, but never in code."""
    text = one_line(text, width)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str, width: int = 600) -> str:
    """A sentence that may quote data. Every word but a plain one is set as code."""
    return " ".join(
        word if _PLAIN_WORD.fullmatch(word) else code(word, width) for word in one_line(text, width).split()
    )


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
