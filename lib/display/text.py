"""Text from a case or an output, made fit to show in a terminal or a report."""

import re
import sys

# XML cannot hold most of these, terminals obey some, and the rest reorder the text around them.
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Control characters as their escapes."""
    return _HIDDEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def one_line(value: object, width: int = sys.maxsize) -> str:
    return clip(visible(str(value)[: width + 1]).replace("\n", "\\n").replace("\t", "\\t"), width)
