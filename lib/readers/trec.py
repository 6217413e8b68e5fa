"""TREC's qrels and run files. They run to millions of lines, so Arrow splits them and no row passes through Python."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet as pq

from ...schemas.errors import InputError
from ...store.workspace import Workspace
from .files import LocalFile
from .limits import MAX_ROW_BYTES, over

pc: Any = pyarrow.compute  # its functions are made at import, so type checkers do not see them

_BLOCK_CHARACTERS = 2**22
_LINES = pa.schema([("line", pa.int64()), ("topic", pa.string()), ("document", pa.string()), ("number", pa.string())])
_QRELS = ("topic", "iteration", "document", "grade")
_SHORT_QRELS = ("topic", "document", "grade")
_GRADE_TITLES = ("score", "grade", "relevance", "rel", "label")
_RUN = ("topic", "Q0", "document", "rank", "score", "tag")


def attach_qrels(space: Workspace, file: LocalFile) -> str:
    """The name of a view of `line`, `topic`, `document` and `grade`."""
    layout, header = _qrels_layout(file)
    lines = _attach(space, file, "qrels", layout, "grade")
    space.run(rf"""
        CREATE OR REPLACE TEMP VIEW qrels AS
        SELECT *, CASE WHEN regexp_full_match(number, '[-+]?\d+(\.0*)?') THEN try_cast(number AS INTEGER) END AS grade
        FROM {lines} WHERE line > {header}
    """)
    _refuse_first(space, file, "qrels WHERE grade IS NULL", "the grade '{}' is not a whole number")
    return "qrels"


def _qrels_layout(file: LocalFile) -> tuple[tuple[str, ...], int]:
    """TREC's four fields or BEIR's three, as the first line has it, and the line of a header, or 0."""
    with closing(file.lines()) as lines:
        for number, line in enumerate(lines, 1):
            if (fields := line.split()) and not fields[0].startswith("#"):
                is_header = fields[-1].lower() in _GRADE_TITLES
                return _SHORT_QRELS if len(fields) == len(_SHORT_QRELS) else _QRELS, number if is_header else 0
    return _QRELS, 0


def attach_run(space: Workspace, file: LocalFile) -> str:
    """The name of a view of `line`, `topic`, `document` and `score`."""
    lines = _attach(space, file, "run", _RUN, "score")
    space.run(f"CREATE OR REPLACE TEMP VIEW run AS SELECT *, try_cast(number AS DOUBLE) AS score FROM {lines}")
    _refuse_first(space, file, "run WHERE score IS NULL OR isnan(score)", "the score '{}' is not a number")
    return "run"


def _refuse_first(space: Workspace, file: LocalFile, faulty: str, cause: str) -> None:
    for line, number in space.run(f"SELECT line, number FROM {faulty} ORDER BY line LIMIT 1"):
        raise InputError(f"{file.name}, line {line}: {cause.format(number[:60])}")


def _attach(space: Workspace, file: LocalFile, kind: str, layout: tuple[str, ...], number: str) -> str:
    path, above = space.folder / f"{kind}_lines.parquet", 0
    with pq.ParquetWriter(path, _LINES, compression="none", use_dictionary=False, write_statistics=False) as writer:
        for lines in _blocks(file):
            trimmed = pc.ascii_trim_whitespace(lines)
            kept = pc.and_not(pc.not_equal(trimmed, ""), pc.starts_with(trimmed, "#"))
            numbers = np.flatnonzero(kept.to_numpy(zero_copy_only=False)) + above + 1
            fields = pc.ascii_split_whitespace(trimmed.filter(kept))
            widths = pc.list_value_length(fields).to_numpy()
            # As in trec_eval, a run's line may go on after its tag.
            for index in np.flatnonzero(widths < len(layout) if layout is _RUN else widths != len(layout))[:1]:
                raise InputError(
                    f"{file.name}, line {numbers[index]}: has {widths[index]} fields, "
                    f"and a line of a TREC {kind} file has {len(layout)}: {' '.join(layout)}"
                )
            picked = [pc.list_element(fields, layout.index(name)) for name in ("topic", "document", number)]
            writer.write_table(pa.table([numbers, *picked], _LINES.names).cast(_LINES))
            above += len(lines)
    space.attach_files(f"{kind}_lines", [path])
    return f"{kind}_lines"


def _blocks(file: LocalFile) -> Iterator[pa.Array]:
    with file.text(newline=None) as text:
        while block := text.read(_BLOCK_CHARACTERS):
            rest = text.readline(MAX_ROW_BYTES)
            if len(rest) == MAX_ROW_BYTES:
                raise InputError(f"{file.name} has a line that is {over(MAX_ROW_BYTES)}")
            # A byte-order mark is inside the text where two files were joined.
            block = (block + rest).removesuffix("\n").replace("\ufeff", "")
            yield pc.split_pattern(pa.array([block]), "\n").flatten()
