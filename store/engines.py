"""DuckDB instances for workspaces. Starting one takes as long as a small step, so the next step gets the last one's."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

import duckdb

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_MOST_IDLE = 2


class Engine(NamedTuple):
    db: duckdb.DuckDBPyConnection
    memory_limit: str


_idle: list[Engine] = []


def take_engine() -> Engine:
    """One that nothing else uses until it is given back."""
    memory_limit = os.environ.get("PASSLINE_MEMORY_LIMIT", "600MB")
    with suppress(IndexError):
        while (engine := _idle.pop()).memory_limit != memory_limit:
            engine.db.close()
        return engine
    settings = {
        **OFFLINE,
        "memory_limit": memory_limit,
        # Each thread needs buffers of its own, and more than these do not fit the default limit.
        "threads": min(os.cpu_count() or 1, 4),
        "preserve_insertion_order": False,
        "python_enable_replacements": False,
    }
    return Engine(duckdb.connect(config=settings), memory_limit)


def give_back(engine: Engine) -> None:
    if len(_idle) < _MOST_IDLE:
        _idle.append(engine)
    else:
        engine.db.close()
