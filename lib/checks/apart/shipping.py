"""A function that lives in this process, made ready for a worker."""

import io
import re
import sys
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from threading import Lock
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from .worker import is_the_users

_registry = Lock()


def shipped(function: Callable[..., Any]) -> tuple[dict[str, Any], str]:
    """What a `Job` needs of it, and a hash of its code and of the values that it refers to."""
    with _by_value():
        pickled, hashing = cloudpickle.dumps(function), _Hashing(hashed := io.BytesIO())
        hashing.dump(function)
    sent = {"pickle": b64encode(pickled).decode(), "names": sorted(hashing.names), "path": sys.path}
    return sent, sha256(hashed.getvalue()).hexdigest()[:16]


@contextmanager
def _by_value() -> Iterator[None]:
    """A worker could not import a test's module, and what is loaded may differ from its file."""
    with _registry:
        others = cloudpickle.list_registry_pickle_by_value()
        own = [
            module
            for name, module in list(sys.modules.items())
            if type(module) is ModuleType
            and name == module.__name__
            and name not in others
            and is_the_users(name, vars(module).get("__file__"))
        ]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in own:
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

    def reducer_override(self, obj: Any) -> Any:
        reduced = super().reducer_override(obj)
        if not isinstance(obj, type) or not isinstance(reduced, tuple):
            return reduced
        # cloudpickle gives a class a random id.
        arguments = tuple(each for each in reduced[1] if not (type(each) is str and re.fullmatch("[0-9a-f]{32}", each)))
        return reduced[0], arguments, *reduced[2:]

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):
            self.names.update(
                obj.co_names, (each for each in obj.co_consts if type(each) is str and each.isidentifier())
            )
            return [obj.co_code, obj.co_consts, obj.co_names, obj.co_varnames, obj.co_freevars, obj.co_exceptiontable]
        if type(obj) in (set, frozenset):
            return sorted(obj, key=repr)
        return 0 if type(obj) is str and obj in self._files else None
