"""Text from data as HTML: with its differences marked, and its words in their order whatever their script."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex
from markupsafe import Markup, escape

from ..display.text import visible
from ..display.wording import count
from .marking import Gap, Stretch

_RIGHT_TO_LEFT = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_FROM_THE_RIGHT, _FROM_THE_LEFT = regex.compile(_RIGHT_TO_LEFT), regex.compile(r"\p{Bidi_Class=L}")
# A quoted value, or else a phrase as far as the next quote or list separator.
_PHRASE = regex.compile(
    rf"""(?|"((?:[^"\\\n]|\\.)*+)"|(?<!\w)'([^'\n]*+)'|({_RIGHT_TO_LEFT}(?:[^"\n·]*{_RIGHT_TO_LEFT})?))"""
)


def direction(text: str | None) -> str:
    """For `dir`. A browser goes by the first letter, which may be a brand's or a JSON key's."""
    if not text or not _FROM_THE_RIGHT.search(text):
        return "auto"
    is_json = text.lstrip().startswith(("{", "[", '"'))
    return "ltr" if is_json or not _is_mostly_from_the_right(text) else "rtl"


def _is_mostly_from_the_right(text: str) -> bool:
    return len(_FROM_THE_RIGHT.findall(text)) >= len(_FROM_THE_LEFT.findall(text))


def isolated(text: str) -> Markup:
    """A value inside a line of the page's own words."""
    return Markup('<bdi dir="{}">{}</bdi>').format(direction(text), typeset([Stretch(text, False)]))


def typeset(parts: Sequence[Stretch | Gap], tag: str = "") -> Markup:
    """For an element whose `dir` is the text's `direction`. What differs is set in `tag`."""
    texts = [visible(part.text) if isinstance(part, Stretch) else "\n" for part in parts]
    whole, starts = "".join(texts), [0, *accumulate(map(len, texts))]
    phrases = _PHRASE.finditer(whole) if direction(whole) == "ltr" else ()
    isolates = {match.span(1): match[1] for match in phrases if _FROM_THE_RIGHT.search(match[1])}
    openings, closings = {start: text for (start, _), text in isolates.items()}, {end for _, end in isolates}
    by_start = {start: part for start, part, text in zip(starts, parts, texts, strict=False) if text}
    html, part = [], None
    for start, end in pairwise(sorted({*starts, *openings, *closings})):
        part = by_start.get(start, part)
        if start in openings:
            html.append(f'<bdi dir="{"rtl" if _is_mostly_from_the_right(openings[start]) else "ltr"}">')
        if isinstance(part, Gap):
            html.append(f'<small class="gap" dir="ltr">{_gap_in_words(part)}</small>')
        else:
            text = escape(whole[start:end])
            html.append(f"<{tag}>{text}</{tag}>" if part and part.differs else text)
        if end in closings:
            html.append("</bdi>")
    return Markup("".join(html))


def _gap_in_words(gap: Gap) -> str:
    if gap.is_same:
        return f"{count(gap.characters, 'character')} that both have"
    return f"{count(gap.characters, 'more character')} not shown"
