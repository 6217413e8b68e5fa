"""Questions in one split that are worded almost like a question in another."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist, cpdist

from ...store.workspace import Workspace

SIMILARITY = 0.9
_ALL_PAIRS_UP_TO = 20_000_000
_NEIGHBOURS = 5
_CELLS_AT_ONCE = 2_000_000

_Matches = Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]
"""Positions of questions, positions of their lookalikes, and the similarities."""


def attach_lookalikes(space: Workspace, view: str, questions: str) -> bool:
    """Make a view of the pairs among `questions`, which has `case_id`, `split` and `last_words`.

    Returns whether every pair was compared.
    """
    sizes = [size for (size,) in space.run(f"SELECT count(*) FROM {questions} GROUP BY split")]
    pairs = sum(first * second for first, second in combinations(sizes, 2))
    asked = space.db.sql(f"SELECT case_id, split, last_words AS words FROM {questions} ORDER BY last_words, case_id")
    table = asked.to_arrow_table()
    words, splits = table["words"].to_numpy(), table["split"].combine_chunks().dictionary_encode().indices.to_numpy()
    best, scores = np.full(len(words), -1), np.zeros(len(words))
    compare = _all_pairs if pairs <= _ALL_PAIRS_UP_TO else _neighbours
    for own, other, similarity in compare(words, splits):
        better = (similarity >= SIMILARITY - 1e-6) & (similarity > scores[own])
        best[own[better]], scores[own[better]] = other[better], similarity[better]
    found = np.flatnonzero(best >= 0)
    ids = table["case_id"]
    space.attach_rows(
        view,
        pa.table({"case_id": ids.take(found), "twin_id": ids.take(best[found]), "similarity": scores[found]}),
    )
    return compare is _all_pairs


def _all_pairs(words: np.ndarray, splits: np.ndarray) -> _Matches:
    for split in np.unique(splits):
        inside, outside = np.flatnonzero(splits == split), np.flatnonzero(splits != split)
        for own in np.array_split(inside, min(len(inside), len(inside) * len(outside) // _CELLS_AT_ONCE + 1)):
            scores = cdist(
                words[own],
                words[outside],
                scorer=Indel.normalized_similarity,
                score_cutoff=SIMILARITY - 1e-6,
                workers=-1,
            )
            yield own, outside[scores.argmax(axis=1)], scores.max(axis=1)


def _neighbours(words: np.ndarray, splits: np.ndarray) -> _Matches:
    """A small edit leaves either the start or the end as it was, so a lookalike sorts close by in one of two orders."""
    backwards = np.argsort(np.array([text[::-1] for text in words], dtype=object), kind="stable")
    for order in (np.arange(len(words)), backwards):
        for split in np.unique(splits):
            inside = splits[order] == split
            own, outside = order[inside], order[~inside]
            before = np.cumsum(~inside)[inside]
            for step in range(-_NEIGHBOURS, _NEIGHBOURS):
                other = outside[np.clip(before + step, 0, len(outside) - 1)]
                yield (
                    own,
                    other,
                    cpdist(
                        words[own],
                        words[other],
                        scorer=Indel.normalized_similarity,
                        score_cutoff=SIMILARITY - 1e-6,
                        workers=-1,
                    ),
                )
