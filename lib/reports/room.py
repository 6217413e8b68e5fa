"""How much of a case a page shows."""

from typing import NamedTuple


class Room(NamedTuple):
    output: int
    """Characters."""
    sources: int
    steps: int
    """Of a transcript, those that are read."""
    rows: int
    """Those that are shown before the place where two transcripts part, and from there."""
    step_characters: int


IN_A_LIST = Room(output=4000, sources=8, steps=200, rows=30, step_characters=600)
ALONE = Room(output=50_000, sources=200, steps=1000, rows=1000, step_characters=4000)
