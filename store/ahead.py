"""Opening the next step's database while this step works. DuckDB takes as long over that as over a small step."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

Scratch = tuple[TemporaryDirectory[str], DuckDBPyConnection]


@dataclass
class _Opener:
    pool: ThreadPoolExecutor
    spare: Future[Scratch] | None = None


_opener: ContextVar[_Opener | None] = ContextVar("opener", default=None)


@contextmanager
def opening_ahead() -> Iterator[None]:
    """Keep one database ready for this thread. Each is still new, and is used once."""
    with ThreadPoolExecutor(1) as pool:
        token = _opener.set(opener := _Opener(pool))
        try:
            yield
        finally:
            _opener.reset(token)
            if opener.spare and not opener.spare.exception():
                folder, db = opener.spare.result()
                db.close()
                folder.cleanup()


def take(open_scratch: Callable[[], Scratch]) -> Scratch:
    if not (opener := _opener.get()):
        return open_scratch()
    ready, opener.spare = opener.spare, opener.pool.submit(open_scratch)
    return ready.result() if ready else open_scratch()
