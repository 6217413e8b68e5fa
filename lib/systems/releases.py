"""A folder's own modules, put in `sys.modules` for a while. Two releases have the same names, so they take turns."""

import builtins
import importlib
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from threading import Condition, Lock, local
from types import CodeType, ModuleType
from typing import Any

_NEVER_REPLACED = {"__main__", "__mp_main__", "passline", *sys.stdlib_module_names}
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


class Release:
    """One loading of a folder's code. While it is installed, it is the import system's finder for that code."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.readings: set[str] = set()
        self.sources: dict[str, bytes] = {}
        self.users = 0
        self._entries = [str(folder)]
        """What it has on `sys.path`: the folder, and whatever its code has added."""
        self._modules: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}
        self._hiding = Lock()
        self._callers_modules: dict[str, ModuleType] = {}
        self._callers_import = self._own_import = builtins.__import__
        self._callers_path: list[str] = []
        self._seen_path: list[str] = []
        self._roots = [folder]

    def is_unchanged(self) -> bool:
        try:
            return all(Path(file).read_bytes() == source for file, source in list(self.sources.items()))
        except OSError:
            return False

    def install(self) -> None:
        self._callers_path, self._callers_import = list(sys.path), builtins.__import__
        self._callers_modules, self._seen_path = dict(sys.modules), []
        sys.path[:0] = self._entries
        importlib.invalidate_caches()
        self._follow_path()
        self._hide({name for name in self._modules if "." not in name})
        sys.modules.update(self._modules)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        builtins.__import__ = self._own_import = partial(self._import, self._callers_import)

    def remove(self) -> None:
        if builtins.__import__ is self._own_import:
            builtins.__import__ = self._callers_import
        sys.meta_path.remove(self)
        self._note_entries()
        new = (name for name in sys.modules.keys() - self._callers_modules.keys() if "." not in name)
        own = {name for name in new if self.owns(places_of(sys.modules.get(name)))}
        self._modules = _take_out(own | self._hidden.keys())
        sys.modules.update(self._hidden)
        self._hidden, self._callers_modules = {}, {}
        of_libraries = [entry for entry in sys.path if entry not in self._callers_path and entry not in self._entries]
        sys.path[:] = self._callers_path + of_libraries

    def owns(self, places: Iterable[Path]) -> bool:
        """Whether a module's file or folders are the release's: not an installed library that only lies within it."""
        return any(
            (place.is_relative_to(root) and (_is_library(root) or not _is_library(place)))
            or (root.is_relative_to(place) and not _is_library(place))  # the folder is part of that package
            for place in places
            for root in self._roots
        )

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if path is None:
            self._follow_path()
        elif not self.owns(map(Path, path)):
            return None
        if not (spec := self._find(name, path)):
            return None
        if type(spec.loader) is SourceFileLoader and spec.origin:
            spec.loader = _FromSource(name, spec.origin, self.sources)
        return spec

    def _find(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """The module, if it is the release's. Another release that the caller has on the path cannot come first."""
        entries = path or [entry for entry in sys.path if _is_library(Path(entry)) or self.owns(_both_names(entry))]
        later = sys.meta_path[sys.meta_path.index(PathFinder) + 1 :]  # such as an editable install's
        specs = (finder.find_spec(name, path) for finder in later if hasattr(finder, "find_spec"))
        spec = PathFinder.find_spec(name, list(entries)) or next(filter(None, specs), None)
        found = spec and (spec.submodule_search_locations or [spec.origin])
        return spec if found and self.owns(place for each in found if each for place in _both_names(each)) else None

    def _import(self, usual: Callable[..., ModuleType], *arguments: Any, **named: Any) -> ModuleType:
        # A finder is not asked about a module that the caller has imported already.
        if self.users:
            self._follow_path()
        return usual(*arguments, **named)

    def _follow_path(self) -> None:
        """Hide the caller's modules where the release has its own, and those that may be stale copies of these."""
        if sys.path == self._seen_path or getattr(_this_thread, "is_following", False):
            return
        # Each thread that meets a new path goes through this, so that none imports while another is halfway.
        _this_thread.is_following, path = True, list(sys.path)
        try:
            self._note_entries()
            self._hide({name for name, module in self._callers_modules.items() if self._replaces(name, module)})
            self._seen_path = path
        finally:
            _this_thread.is_following = False

    def _note_entries(self) -> None:
        added = (entry for entry in sys.path if entry not in self._callers_path and not _is_library(Path(entry)))
        self._entries = list(dict.fromkeys([*self._entries, *added]))
        self._roots = [place for entry in self._entries for place in _both_names(entry)]

    def _replaces(self, name: str, module: ModuleType) -> bool:
        if "." in name or name in _NEVER_REPLACED or name in self._hidden:
            return False
        places = places_of(module)
        may_be_its_own = self.owns(places) or not all(map(_is_library, places))
        return bool((may_be_its_own or PathFinder.find_spec(name, self._entries)) and self._find(name, None))

    def _hide(self, packages: set[str]) -> None:
        with self._hiding:
            self._hidden |= _take_out(packages - self._hidden.keys())


class _FromSource(SourceFileLoader):
    """Python trusts its cached bytecode while the source has the same size and the same second."""

    def __init__(self, name: str, path: str, sources: dict[str, bytes]) -> None:
        super().__init__(name, path)
        self._sources = sources

    def get_code(self, fullname: str) -> CodeType:
        source = self._sources[self.path] = self.get_data(self.path)
        return self.source_to_code(source, self.path)


_turn = Condition()
_latest: dict[Path, Release] = {}
_installed: list[Release] = []
_this_thread = local()


@contextmanager
def own_code(folder: Path, reading: str | None) -> Iterator[Release]:
    """While this is open, imports on any thread find the folder's modules. It waits while another folder's are in use.

    Those who name one `reading` of a suite share one loading, and a new reading loads anew. With none, the latest loading
    serves while its sources are unchanged. Load a function, and make every call to it, inside this.
    """
    if outer := getattr(_this_thread, "release", None):
        if outer.folder != folder:
            raise RuntimeError(f"The code of {folder} cannot be loaded while this thread uses that of {outer.folder}")
        yield outer
        return
    release = _this_thread.release = _take_turn(folder, reading)
    try:
        yield release
    finally:
        _this_thread.release = None
        with _turn:
            release.users -= 1
            if not release.users:
                _installed.pop().remove()
                _turn.notify_all()


def loaded_sources(folder: Path, reading: str | None) -> dict[str, bytes]:
    """By file, the folder's code that this reading of a suite has imported so far."""
    release = _latest.get(folder)
    return dict(release.sources) if release and reading in release.readings else {}


def _take_turn(folder: Path, reading: str | None) -> Release:
    def serves(release: Release) -> bool:
        may_be_shared = reading is None or release in _installed
        return release.folder == folder and (reading in release.readings or (may_be_shared and release.is_unchanged()))

    with _turn:
        _turn.wait_for(lambda: not _installed or serves(_installed[0]))
        if not _installed:
            if folder not in _latest or not serves(_latest[folder]):
                _latest[folder] = Release(folder)
            _latest[folder].install()
            _installed.append(_latest[folder])
        release = _installed[0]
        release.readings.update(filter(None, [reading]))
        release.users += 1
        return release


def places_of(module: object) -> list[Path]:
    """A package's folders, or a module's file."""
    names = getattr(module, "__dict__", {})  # not getattr on the module, which a lazy one would answer by importing
    try:
        found = list(names.get("__path__") or [names.get("__file__")])
    except (KeyError, TypeError):
        return []
    return [place for each in found if isinstance(each, str) for place in _both_names(each)]


def _both_names(location: str) -> set[Path]:
    """A link in the folder may lead out of it, and one outside may lead in."""
    return {Path(os.path.abspath(location)), Path(os.path.realpath(location))}  # noqa: PTH100  (it also folds `..`)


def _is_library(place: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(place.parts) or place.is_relative_to(_STANDARD_LIBRARY)


def _take_out(packages: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}
