"""Taking in production events."""

from pathlib import Path

from ...lib.redaction.policy import load_policy
from ...schemas.ingests import Ingest
from ...store.store import Store
from ...tasks.production.ingesting import ingest_events


def ingest_traffic(
    source: str | Path | list[str],
    *,
    store: str | Path | None = None,
    policy: str | Path | None = None,
    timezone: str | None = None,
    versions: dict[str, str] | None = None,
    columns: dict[str, str] | None = None,
    only_new: bool = False,
) -> Ingest:
    """Store the new events of files, folders or S3 prefixes. Rows that do not fit are listed in the result.

    `timezone` and `versions` stand in where an event lacks them, and `columns` maps a field to another name for it.
    With `only_new`, files that such an ingest has read are passed over until they change.
    """
    sources = source if isinstance(source, list) else [str(source)]
    return ingest_events(Store(store), sources, load_policy(policy), timezone, versions or {}, columns or {}, only_new)
