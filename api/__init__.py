"""Passline from Python: the command's pipeline and store, on cases, systems and checks that a program holds."""

from ..schemas.errors import InputError, PasslineError, RunStopped, StoreError
from ..schemas.results import Comparison
from ._result import Result
from ._running import arun, run

__all__ = ["Comparison", "InputError", "PasslineError", "Result", "RunStopped", "StoreError", "arun", "run"]
