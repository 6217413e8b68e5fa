"""What `run` and `arun` take."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, Required, TypedDict, runtime_checkable

Location = str | PathLike[str]
Function = Callable[..., Any]


@runtime_checkable
class ArrowStream(Protocol):
    """An Arrow table, a pandas or Polars data frame, or a DuckDB relation."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Cases = Iterable[Mapping[str, Any]] | ArrowStream | Location
System = Function | Mapping[str, Any] | str
"""A function of a case; a system's settings, whose `function` may be one; or a name in the suite."""
Check = Function | Mapping[str, Any]
"""A function of a row; or a check's settings, whose `function` may be one."""


class Arguments(TypedDict, total=False):
    system: Required[System]
    baseline: System | None
    """Also a stored run's id, or `promoted`."""

    cases: Cases | None
    columns: Mapping[str, str] | None
    """Passline's field → the column of `cases`."""
    checks: Sequence[Check] | None
    name: str | None
    """The suite's, under which runs are stored. By default, `adhoc`."""
    output: Mapping[str, Any] | None
    gates: Mapping[str, Any] | None

    store: Location | None
    splits: Sequence[str] | None
    limit: int | None
    case_ids: Sequence[str] | None
    categories: Sequence[str] | None
    tags: Sequence[str] | None
    failed: str | None
    trials: int | None
    versions: Mapping[str, str] | None
    reuse: bool
    out: Location | None
    reveal: bool
    accept_changes: str | None
    resume: str | None
    """The id of a run that this same call began."""
    tracked: bool | None
    """By default, it is a Prefect flow run if a server is configured."""
