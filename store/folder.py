"""A store in a folder."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from pyarrow.fs import FileSystem, LocalFileSystem

from ..schemas.errors import StoreError, StoreUnavailable

# What a network file system answers while its server is away.
_PASSING = {errno.ETIMEDOUT, errno.ESTALE, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ENETUNREACH, errno.ENOTCONN}


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def create(self, key: str, content: BinaryIO) -> bool:
        with self._drafted(key, content) as draft:
            try:
                # Unlike a rename, a link refuses to replace what another writer put there.
                os.link(draft, self.root / key)
            except FileExistsError:
                return False
        return True

    def check_exclusive_writes(self) -> None:
        """A file system that has no hard links fails in `create`."""

    def replace(self, key: str, content: BinaryIO) -> None:
        with self._drafted(key, content) as draft:
            draft.replace(self.root / key)

    def read(self, key: str) -> bytes | None:
        with self._explained(), suppress(FileNotFoundError):
            return (self.root / key).read_bytes()

    def keys(self, prefix: str) -> list[str]:
        def unless_absent(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                raise error

        with self._explained():
            start = self.root / prefix
            # As text: `relative_to` would take longer than the walk.
            return sorted(
                prefix + f"{folder}/{name}"[len(str(start)) + 1 :].replace(os.sep, "/")
                for folder, _, names in os.walk(start, onerror=unless_absent)
                for name in names
                if not name.startswith(".")
            )

    def delete(self, keys: list[str]) -> None:
        with self._explained():
            for key in keys:
                (self.root / key).unlink(missing_ok=True)
        for folder in {(self.root / key).parent for key in keys} - {self.root}:
            with suppress(OSError):
                folder.rmdir()

    def local_paths(self, keys: list[str], scratch: Path) -> list[Path]:
        return [self.root / key for key in keys]

    def shared_url(self, key: str) -> str:
        return str(self.root / key)

    def filesystem(self) -> tuple[FileSystem, str]:
        return LocalFileSystem(), self.root.as_posix()

    @contextmanager
    def _drafted(self, key: str, content: BinaryIO) -> Iterator[Path]:
        draft = (self.root / key).with_name(f".{uuid4().hex}.draft")
        with self._explained():
            draft.parent.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("wb") as file:
                    shutil.copyfileobj(content, file)
                    file.flush()
                    os.fsync(file.fileno())
                yield draft
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kind = StoreUnavailable if error.errno in _PASSING else StoreError
            raise kind(f"The store {self.root} failed: {error.strerror or error}") from error
