"""Ending the process with the command's exit code, whatever its other threads are doing.

While Python shuts down, it kills any thread that asks for the interpreter's lock. Inside C++ that aborts the process,
with status 134. Arrow's threads ask for it to let go of Python's bytes, and so does a `python` system's call that timed
out and is still at work. So the command does the part of the shutdown that others can see, and skips the rest.
"""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_BUFFERED = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}


def exit_with(command: Callable[[], int]) -> NoReturn:
    codes: list[int] = []
    # Registered first, so it runs last: after threads are joined, and after Prefect's and the application's handlers.
    atexit.register(_leave, codes)
    codes.append(command())
    sys.exit(codes[0])


def _leave(codes: list[int]) -> None:
    if not codes:
        return
    try:
        logging.shutdown()
        for file in [sys.stdout, sys.stderr, *(each for each in gc.get_objects() if type(each) in _BUFFERED)]:
            with suppress(OSError, ValueError):
                # Files that an application left open, but not its pipes, on which a call may be stuck.
                if file in (sys.stdout, sys.stderr) or file.seekable():
                    file.flush()
    finally:
        os._exit(codes[0])
