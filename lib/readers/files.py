"""Opening a file that may be local, on S3 or behind a URL."""

import gzip
import hashlib
import shutil
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException, IncompleteRead
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TextIO
from urllib.parse import urlsplit
from urllib.request import urlopen

from ...schemas.errors import InputError, StoreError, StoreUnavailable
from .limits import MAX_ROW_BYTES, over

_DOWNLOAD_TIMEOUT_S = 60


@dataclass(frozen=True)
class LocalFile:
    path: Path
    name: str
    """Where it came from, fit for a message."""

    @property
    def ending(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def text(self, newline: str | None = "") -> Iterator[TextIO]:
        opener = gzip.open if self.name.lower().endswith(".gz") else open
        try:
            with opener(self.path, "rt", encoding="utf-8-sig", newline=newline) as file:
                yield file
        except UnicodeDecodeError as error:
            near = error.object[max(0, error.start - 20) : error.end + 10].decode("ascii", "replace")
            raise InputError(
                f"{self.name} is not UTF-8 (near {near!r}); save it as UTF-8 (in Excel: CSV UTF-8)"
            ) from error
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} cannot be read: {error}") from error

    def whole(self, limit: int, of_what: str) -> str:
        with self.text() as text:
            content = text.read(limit + 1)
        if len(content) > limit:
            raise InputError(f"{self.name} is {over(limit)} for {of_what}")
        return content

    def lines(self) -> Generator[str]:
        with self.text() as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_ROW_BYTES + 1), ""), 1):
                if len(line) > MAX_ROW_BYTES:
                    raise InputError(f"{self.name}, line {number} is {over(MAX_ROW_BYTES)} for a row")
                # A byte-order mark starts a later line where two files were joined.
                yield line.removeprefix("\ufeff")

    def content_hash(self) -> str:
        try:
            with self.path.open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}") from error


def without_credentials(location: str) -> str:
    """A URL without its user, password and query, which is where a signed link keeps its secret."""
    if not location.startswith(("http://", "https://")):
        return location
    parts = urlsplit(location)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@contextmanager
def fetched(location: str) -> Iterator[LocalFile]:
    name = without_credentials(location)
    if "://" not in location:
        if not Path(location).is_file():
            raise InputError(f"{name} {'is a folder, not a file' if Path(location).is_dir() else 'does not exist'}")
        yield LocalFile(Path(location), name)
        return
    with TemporaryDirectory(prefix="passline-") as folder:
        if location.startswith("s3://"):
            yield LocalFile(_from_s3(location, Path(folder)), name)
        elif location.startswith(("http://", "https://")):
            yield LocalFile(_from_web(location, name, Path(folder) / "download"), name)
        else:
            raise InputError(f"{location.partition(':')[0]}:// is not supported; use a path, s3:// or https://")


def read_text(location: str, limit: int = MAX_ROW_BYTES) -> str:
    with fetched(location) as file:
        return file.whole(limit, "such a file").replace("\r\n", "\n")


def _from_s3(location: str, folder: Path) -> Path:
    from ...store.s3 import Bucket  # boto3 is slow to import

    prefix, _, key = location.rpartition("/")
    try:
        return Bucket(prefix).local_paths([key], folder)[0]
    except StoreUnavailable:
        raise  # not the input's fault, and worth trying again
    except StoreError as error:
        raise InputError(f"{location} cannot be fetched: {error.__cause__}") from error


def _from_web(location: str, name: str, path: Path) -> Path:
    try:
        with urlopen(location, timeout=_DOWNLOAD_TIMEOUT_S) as reply, path.open("wb") as file:
            shutil.copyfileobj(reply, file)
            # Reading in pieces does not notice a cut connection, and half a dataset may well parse.
            if reply.length:
                raise IncompleteRead(b"", reply.length)
    except (OSError, IncompleteRead) as error:
        raise InputError(f"{name} cannot be fetched: {error}") from None
    except (HTTPException, ValueError) as error:
        # These quote the whole address.
        raise InputError(f"{name} cannot be fetched: {type(error).__name__}") from None
    return path
