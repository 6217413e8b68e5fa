"""What the pages share: the store, the suite files at hand, and the runs that are open."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, cast

import duckdb
from cachetools import TTLCache

from ..lib.redaction.policy import load_policy
from ..lib.redaction.redactor import Redactor
from ..lib.reports.outline import outline_of
from ..lib.reports.page import page_values
from ..lib.reports.records import Records
from ..lib.reports.redacting import redacted_comparison
from ..lib.reports.tables import Shown, Tables
from ..lib.suites.loading import SuiteFile, load_suite
from ..lib.workbench.finding import united
from ..lib.workbench.listing import Listing
from ..schemas.errors import InputError, StoreError
from ..schemas.plans import RunPlan
from ..schemas.privacy import Policy, Redaction
from ..schemas.results import Comparison
from ..schemas.tables.comparisons import COMPARISONS
from ..store.backend import Backend
from ..store.comparisons import find_comparison
from ..store.redactions import redactions_since
from ..store.runs import load_plan
from ..store.store import Store
from ..store.workspace import Workspace

_MOST_OPEN = 3
_OPEN_FOR_S = 600


class _ReadOnly:
    """No page writes when it is only looked at. This holds that, whatever a later page does."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def __getattr__(self, name: str) -> Any:
        if name in ("create", "replace", "delete"):
            raise StoreError("This workbench was started with --read-only, and stores nothing")
        return getattr(self._backend, name)


@contextmanager
def _naming_damage(space: Workspace) -> Iterator[None]:
    try:
        yield
    except duckdb.Error:
        space.refuse_unreadable()
        raise


class Opened:
    """A run or a comparison in a workspace of its own, which one request uses at a time."""

    def __init__(self, store: Store, shown: Shown, redaction: Redaction | None) -> None:
        self.lock, space, redactor = Lock(), Workspace(store), redaction and Redactor(redaction)
        self.stored = shown.comparison
        # Not closed when it leaves the cache, since a request may still be using it.
        weakref.finalize(self, space.__exit__, None, None, None)
        with _naming_damage(space):
            if comparison := shown.comparison:
                comparison = redacted_comparison(comparison, redactor) if redactor else comparison
                self.tables = Records(space, comparison, redactor)
            else:
                self.tables = Tables(space, shown, redactor)
            self.listing = Listing(self.tables)

    @cached_property
    def report(self) -> dict[str, Any]:
        assert isinstance(self.tables, Records)
        return page_values(self.tables, outline_of(self.tables))


@dataclass
class Workbench:
    location: str | None = None
    read_only: bool = False
    suites: tuple[str, ...] = ()
    policy_file: str | None = None
    deciding: Lock = field(default_factory=Lock)
    """Held while a dataset is edited or a verdict is reached."""
    _open: TTLCache[tuple[Any, ...], Opened] = field(default_factory=lambda: TTLCache(_MOST_OPEN, _OPEN_FOR_S))
    _opening: Lock = field(default_factory=Lock)

    @cached_property
    def store(self) -> Store:
        """Opened on first use, so that one which is out of reach gives a page that says so."""
        store = Store(self.location)
        if self.read_only:
            store.backend = cast(Backend, _ReadOnly(store.backend))
        return store

    @property
    def policy(self) -> Policy:
        return load_policy(self.policy_file)

    def comparison(self, id: str) -> Comparison | None:
        """One that is open is not parsed again, as long as the store has it."""
        with self._opening:
            known = next((opened.stored for (open_id, *_), opened in self._open.items() if open_id == id), None)
        if known and self.store.keys(COMPARISONS, suite=known.suite, comparison_id=id):
            return known
        return find_comparison(self.store, id)

    def suite_file(self, name: str, run: RunPlan | None = None) -> SuiteFile | None:
        """One that was named, else the run's own, since another of that name may lack a gate; else the working folder's."""
        for location in (*self.suites, *([run.request.suite_path] if run else []), "suite.yaml"):
            with suppress(InputError):
                if (location in self.suites or Path(location).is_file()) and (
                    file := load_suite(location)
                ).suite.name == name:
                    return file
        return None

    def redaction(
        self, suite: str | None, run: RunPlan | None = None, since: datetime | None = None
    ) -> Redaction | None:
        """The suite file counts too, since its setting reaches the store only with the next grading."""
        file = self.suite_file(suite, run) if suite else None
        written = [file.suite.redact] if file and file.suite.redact else []
        return united([*redactions_since(self.store, suite, since), *written])

    def redactor(self, suite: str | None, run: RunPlan | None = None) -> Redactor | None:
        """For a page that spans runs, and so falls under every setting that the suite has had."""
        return (redaction := self.redaction(suite, run)) and Redactor(redaction)

    @contextmanager
    def opened(self, shown: Shown) -> Iterator[Opened]:
        runs = [load_plan(self.store, side.run_id, shown.suite) for side in shown.sides.values()]
        redaction = self.redaction(shown.suite, runs[-1], since=min(run.started_at for run in runs))
        key = shown.id, repr(replace(shown, comparison=None)), repr(redaction)
        with self._opening:
            opened = self._open.get(key)
        opened = opened or Opened(self.store, shown, redaction)
        with self._opening:
            self._open[key] = opened
        try:
            with opened.lock, _naming_damage(opened.tables.space):
                opened.listing.refresh()
                yield opened
        except InputError:
            raise
        except Exception:
            with self._opening:
                self._open.pop(key, None)  # its copy of a damaged file must not outlive the repair
            raise
