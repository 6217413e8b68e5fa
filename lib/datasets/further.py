"""A file's columns that are not fields, which are kept in the label `metadata`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from ...schemas.errors import InputError
from ..display.progress import log
from ..display.text import one_line
from ..display.wording import some
from ..readers.cells import structure_in
from ..readers.files import LocalFile


def metadata_of(own: Any, further: dict[str, Any]) -> dict[str, Any] | None:
    """`own` is the row's `metadata`, which in another tool's file may be anything."""
    if isinstance(own, str) and own.lstrip().startswith("{"):
        with suppress(InputError):
            own = structure_in("metadata", own.strip())
    if not isinstance(own, dict):
        own = {} if own is None else {"metadata": own}
    if both := own.keys() & further.keys():
        raise ValueError(f"'{min(both)}' is a column and a key of 'metadata'; list the column under 'ignore'")
    try:
        # Exports have dates, bytes and NaN, none of which is a reason to refuse a case.
        return from_json(to_json(own | further, inf_nan_mode="null", bytes_mode="base64", fallback=str)) or None
    except PydanticSerializationError as error:
        raise ValueError(f"metadata: holds a value that JSON cannot ({error})") from error


def name_kept(file: LocalFile, columns: Sequence[str]) -> None:
    if columns:
        names = some([one_line(column, 60) for column in columns], len(columns), 30)
        log.warning("%s: not fields, so kept in `metadata` and read by no built-in check: %s.", file.name, names)
