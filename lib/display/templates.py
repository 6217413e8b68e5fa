"""Keeping Passline's own templates compiled between runs, as Python keeps its modules."""

import hashlib
from pathlib import Path

from jinja2 import BytecodeCache, FileSystemBytecodeCache


def compiled_cache(module: str) -> BytecodeCache | None:
    """For the environment that the file `module` sets up. None where the user can have no private temporary folder."""
    # Jinja notices a changed template, but not a changed setting such as `autoescape`, which is compiled in too.
    settings = hashlib.sha256(Path(module).read_bytes()).hexdigest()[:16]
    try:
        return FileSystemBytecodeCache(pattern=f"passline-{settings}-%s.cache")
    except (OSError, RuntimeError):
        return None
