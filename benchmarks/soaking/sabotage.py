"""Runs the installed command, and kills it or fails its store at a chosen file operation.

An audit hook sees each operation before it happens, so nothing of Passline's is patched. The stage at which the fault
struck goes to the file `struck`, and each file of answers that Passline deletes is kept in `deleted/`.
"""

import errno
import os
import runpy
import signal
import sys
import tempfile
from pathlib import Path

from ..measuring import PASSLINE, own_environment

STAGES = "starting", "planning", "calling", "compacting", "grading", "confirming", "comparing", "publishing"
FAULTS = "kill -9", "full disk", "I/O error"

_OPERATIONS = {"open", "os.link", "os.rename", "os.remove", "os.scandir"}
_STAGE_OF_FOLDER = {
    "unfinished/plans": "planning",
    "unfinished/outputs": "calling",
    "outputs": "compacting",
    "runs": "compacting",
    "grades": "grading",
    "gradings": "grading",
    "extra": "confirming",
    "changes": "comparing",
    "gates": "comparing",
    "reports": "publishing",
}


class _Saboteur:
    def __init__(self, fault: str, stage: str, nth: int) -> None:
        self._fault, self._target, self._left = fault, stage, nth
        self._stage, self._store = STAGES[0], f"{Path.cwd()}/.passline/"
        self._is_armed = self._has_struck = False

    def __call__(self, event: str, arguments: tuple) -> None:
        if event not in _OPERATIONS or not (path := str(arguments[0])).startswith(self._store):
            return
        key = path.removeprefix(self._store)
        writes = event == "open" and arguments[2] & os.O_WRONLY
        if writes:
            self._enter(key)
        self._is_armed |= STAGES.index(self._stage) >= STAGES.index(self._target)
        # Listings far outnumber the rest, and a kill between two of them leaves the same store.
        counts = {"kill -9": event != "os.scandir", "full disk": writes, "I/O error": True}.get(self._fault)
        if counts and self._is_armed:
            self._left -= 1
            if self._left == 0 or (self._has_struck and self._fault == "full disk"):
                self._strike()
        if event == "os.remove" and key.startswith("unfinished/outputs/") and key.endswith(".parquet"):
            kept = Path("deleted", key)
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.unlink(missing_ok=True)
            kept.hardlink_to(os.path.relpath(path))  # relative, so that the hook passes over it

    def _enter(self, key: str) -> None:
        """A stage begins with its first write."""
        if key.startswith("unfinished/outputs/") and ("-candidate/" in key or "-baseline/" in key):
            self._stage = "confirming"
        else:
            stages = (stage for folder, stage in _STAGE_OF_FOLDER.items() if key.startswith(f"{folder}/"))
            self._stage = next(stages, self._stage)

    def _strike(self) -> None:
        if not self._has_struck:
            self._has_struck = True
            Path("struck").write_text(self._stage)
        if self._fault == "kill -9":
            os.kill(os.getpid(), signal.SIGKILL)
        code = errno.ENOSPC if self._fault == "full disk" else errno.EIO
        raise OSError(code, os.strerror(code))


def run_command(folder: Path, arguments: tuple[str, ...], fault: str, stage: str, nth: int) -> None:
    """Become the command, in a process of its own."""
    os.chdir(folder)
    tempfile.tempdir = str(folder)  # so that what a killed process leaves there goes with the run
    for name in os.environ.keys() - own_environment().keys():
        del os.environ[name]
    for name, stream in (("stdout", sys.stdout), ("stderr", sys.stderr)):
        with Path(name).open("wb") as file:
            os.dup2(file.fileno(), stream.fileno())
    sys.argv = [str(PASSLINE), *arguments]
    sys.addaudithook(_Saboteur(fault, stage, nth))
    runpy.run_path(str(PASSLINE), run_name="__main__")
