"""A function that lives in this process, made ready for a worker."""

import io
import sys
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from threading import Lock
from types import CodeType
from typing import Any

import cloudpickle

from .worker import is_the_users

_registry = Lock()


def shipped(function: Callable[..., Any]) -> tuple[dict[str, Any], str]:
    """What a `Job` needs of it, and a hash of its code and of the values that it refers to."""
    with _by_value(function):
        pickled, hashing = cloudpickle.dumps(function), _Hashing(hashed := io.BytesIO())
        hashing.dump(function)
    sent = {"pickle": b64encode(pickled).decode(), "names": sorted(hashing.names), "path": sys.path}
    return sent, sha256(hashed.getvalue()).hexdigest()[:16]


@contextmanager
def _by_value(function: Callable[..., Any]) -> Iterator[None]:
    """A worker could not import a test's module, and a file may differ from what is loaded."""
    while isinstance(function, partial):
        function = function.func
    module = sys.modules.get(name := function.__module__)
    with _registry:
        is_own = module and is_the_users(name, getattr(module, "__file__", None))
        if not (module and is_own) or name in cloudpickle.list_registry_pickle_by_value():
            yield
            return
        cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            cloudpickle.unregister_pickle_by_value(module)


class _Hashing(cloudpickle.Pickler):
    """Leaves out what differs from one process or checkout to the next: files, lines and the order of a set."""

    def __init__(self, into: io.BytesIO) -> None:
        super().__init__(into)
        self.names: set[str] = set()
        """Those that the code uses, any of which may be a module that it imports."""
        self._files = {
            file
            for module in list(sys.modules.values())
            if type(file := getattr(module, "__dict__", {}).get("__file__")) is str
        }

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):
            self.names.update(
                obj.co_names, (each for each in obj.co_consts if type(each) is str and each.isidentifier())
            )
            return [obj.co_code, obj.co_consts, obj.co_names, obj.co_varnames, obj.co_freevars, obj.co_exceptiontable]
        if type(obj) in (set, frozenset):
            return sorted(obj, key=repr)
        return 0 if type(obj) is str and obj in self._files else None
