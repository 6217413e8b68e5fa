"""Storing production events."""

import os
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...lib.display.progress import log
from ...lib.display.wording import count
from ...lib.readers.staging import stage
from ...lib.traffic.events import FIELDS, STAGED, EventMaker
from ...lib.traffic.reading import read_events
from ...lib.traffic.sources import list_files
from ...lib.traffic.storing import store_new
from ...schemas.errors import InputError, suggest
from ...schemas.ingests import Ingest
from ...schemas.monitoring import VERSION_COLUMNS
from ...schemas.privacy import Policy
from ...store.store import Store
from ...store.workspace import Workspace
from ..step import step


@step
def ingest_events(
    store: Store,
    sources: list[str],
    policy: Policy,
    timezone: str | None,
    versions: dict[str, str],
    columns: dict[str, str],
) -> Ingest:
    for given, known in ((columns, FIELDS), (versions, VERSION_COLUMNS)):
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"An event has no field '{unknown[0]}'; {suggest(unknown[0], known)}")
    maker = EventMaker(policy, _zone(timezone), {VERSION_COLUMNS[part]: value for part, value in versions.items()})
    files = list(dict.fromkeys(file for source in sources for file in list_files(source)))
    report = Ingest(files=len(files), notes=[] if files else ["No file of events was found."])
    with Workspace(store) as space:
        if "PASSLINE_MEMORY_LIMIT" not in os.environ:
            space.configure("memory_limit", "400MB")  # Python holds batches beside it
        events = enumerate(read_events(space, files, columns, maker, report))
        if stage(space, "incoming", STAGED, ((place, event | {"position": n}) for n, (place, event) in events)):
            store_new(space, maker.key.id, report)
    for reason, rows in report.reasons.items():
        log.warning("Rejected %s: %s", count(rows, "row"), reason)
    return report


def _zone(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(f"'{name}' is not a time zone; write one such as UTC or Europe/Berlin") from error
