"""The files that an ingest names, and their rows. A row that cannot be read does not stop the others."""

import json
from contextlib import suppress
from pathlib import Path

from ...schemas.errors import InputError, StoreError
from ...schemas.sources import FILE_ENDINGS
from ..readers.files import LocalFile
from ..readers.limits import MAX_ROW_BYTES
from ..readers.rows import Rows, read_rows
from ..readers.sheets import field_name


def list_files(source: str) -> dict[str, str | None]:
    """A file, or the files of a known kind under a folder or an S3 prefix. Each has a stamp that changes when it does."""
    if source.startswith("s3://"):
        from ...store.traffic_sources import Deliveries  # boto3 is slow to import

        if _format(source):
            prefix, _, key = source.rpartition("/")
            with suppress(StoreError):  # reading it will say why
                return {source: Deliveries(prefix).etag(key)}
            return {source: None}
        stamps = Deliveries(source).etags()
    elif "://" in source:
        raise InputError("Events are read from a file, a folder or s3://bucket/prefix")
    elif Path(source).is_dir():
        paths = (path for path in Path(source).rglob("*") if path.is_file())
        stamps = {path.relative_to(source).as_posix(): _stamp(path) for path in paths}
    else:
        return {source: _stamp(Path(source))}
    # Writers keep their unfinished files under such names.
    names = [name for name in sorted(stamps) if not any(part.startswith((".", "_")) for part in name.split("/"))]
    # A YAML file beside the events is more likely a plan or a policy.
    return {f"{source.rstrip('/')}/{name}": stamps[name] for name in names if _format(name) not in (None, "yaml")}


def _stamp(path: Path) -> str | None:
    """A copy can keep its original's size and time of modification, but not its inode and time of change."""
    with suppress(OSError):  # reading it will say why
        found = path.stat()
        return f"{found.st_size}-{found.st_mtime_ns}-{found.st_ctime_ns}-{found.st_ino}"


def rows_of(file: LocalFile, columns: dict[str, str]) -> Rows:
    if not (format := _format(file.name)):
        raise InputError(f"{file.name}: unknown kind of file; end its name in {', '.join(FILE_ENDINGS)}")
    if format == "json" and _has_an_object_a_line(file):
        format = "jsonl"
    keys = [columns.get(name, name) for name in ("id", "timestamp")]
    names = {spelling: field for field, column in columns.items() for spelling in (column, field_name(column))}
    for place, row in read_rows(file, format, keys, lambda alone: iter([("item 1", alone)]), mark_unreadable=True):
        if names and row:
            kept = {name: value for name, value in row.items() if name not in columns and name not in names}
            row = kept | {field: row[name] for name, field in names.items() if name in row}
        yield place, row


def _format(name: str) -> str | None:
    return FILE_ENDINGS.get(LocalFile(Path(name), name).ending)


def _has_an_object_a_line(file: LocalFile) -> bool:
    """The OpenTelemetry Collector writes JSON lines to a file that ends in .json."""
    with file.text() as text:
        try:
            return isinstance(json.loads(text.readline(MAX_ROW_BYTES)), dict)
        except (json.JSONDecodeError, RecursionError):
            return False
