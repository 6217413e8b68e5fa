"""What a store needs from the place that holds its files."""

from pathlib import Path
from typing import BinaryIO, Protocol

from pyarrow.fs import FileSystem


class Backend(Protocol):
    """Keys are relative and use `/`. A reader sees a file whole or not at all."""

    def create(self, key: str, content: BinaryIO) -> bool:
        """Write unless the key exists. Of several writers at once, exactly one gets True."""
        ...

    def check_exclusive_writes(self) -> None:
        """Refuse a place where `create` would overwrite."""
        ...

    def replace(self, key: str, content: BinaryIO) -> None: ...

    def read(self, key: str) -> bytes | None: ...

    def keys(self, prefix: str) -> list[str]:
        """The keys under a folder, sorted. `prefix` is empty or ends with `/`."""
        ...

    def delete(self, keys: list[str]) -> None: ...

    def local_paths(self, keys: list[str], scratch: Path) -> list[Path]:
        """Files on this machine with those keys' content, copied under `scratch` if need be."""
        ...

    def shared_url(self, key: str) -> str:
        """An address at which someone without the store's credentials can read the file."""
        ...

    def filesystem(self) -> tuple[FileSystem, str]:
        """An Arrow file system, and the path in it that keys are relative to."""
        ...
