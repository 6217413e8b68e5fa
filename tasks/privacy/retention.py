"""What has been kept long enough."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from ...schemas.privacy import Policy, Removal
from ...schemas.tables.releases import PROMOTIONS
from ...schemas.tables.traffic import EVENTS, TRAFFIC_TEXT
from ...store.store import Store, partition_values
from ...store.traffic import has_expired, ingest_of, ingests
from ...store.traffic_log import is_long_past, private_tables
from .judged import Leftovers, find_leftovers, remove_replies
from .lineage import Lineage
from .old_events import old_events, remove_old_events
from .removing import remove_files


def remove_expired(store: Store, policy: Policy, dry_run: bool) -> Removal:
    last_event_day = _last_day(policy.keep_events_days)
    # Erasure finds text through its event, so text cannot stay longer.
    text, abandoned = _expired_text(store, max(_last_day(policy.keep_text_days), last_event_day)), _abandoned(store)
    if not dry_run:
        store.backend.delete(text)
        store.backend.delete(abandoned)
    events = [file for file in old_events(store, last_event_day) if file.key not in abandoned] if last_event_day else []
    runs, kept, comparisons, keys, leftovers = set(), {}, [], [], Leftovers({}, [], {})
    if policy.keep_runs_days is not None:
        lineage = Lineage.of(store)
        runs, kept = _old_runs(lineage, datetime.now(UTC) - timedelta(days=policy.keep_runs_days))
        comparisons, keys = lineage.comparisons_of(runs), lineage.keys_of(runs)
        leftovers = find_leftovers(store, runs, keys)
        if not dry_run:
            lineage.forget_releases(runs)
    if not dry_run:
        remove_old_events(store, events)
        remove_files(store, keys)
        remove_replies(store, leftovers)
        store.backend.delete(list(leftovers.items))
    files = {*text, *abandoned, *keys, *leftovers.items, *(file.key for file in events if not file.staying)}
    return Removal(
        dry_run=dry_run,
        text_days=sorted({partition_values(key)["day"] for key in text}),
        event_days=sorted({partition_values(file.key)["day"] for file in events}),
        events=sum(file.going for file in events),
        runs=sorted(runs),
        comparisons=comparisons,
        judge_replies=sum(map(len, leftovers.replies.values())),
        review_items=sum(leftovers.items.values()),
        kept_runs=kept,
        files=Counter(key.partition("/")[0] for key in sorted(files)),
    )


def _last_day(days: int | None) -> str:
    """The last day that is past a period. With no period, what sorts before every day."""
    return (datetime.now(UTC).date() - timedelta(days=days)).isoformat() if days else ""


def _expired_text(store: Store, last_day: str) -> list[str]:
    """A shorter period also holds for text that is there already. A longer one does not."""
    keys = [key for table in private_tables() for key in store.keys(table)]
    return [key for key in keys if has_expired(key) or partition_values(key)["day"] <= last_day]


def _abandoned(store: Store) -> list[str]:
    """The files of ingests that crashed."""
    keys = [key for table in (TRAFFIC_TEXT, EVENTS) for key in store.keys(table) if is_long_past(ingest_of(key))]
    finished = {row["ingest_id"] for row in ingests(store)}
    return [key for key in keys if ingest_of(key) not in finished]


def _old_runs(lineage: Lineage, cutoff: datetime) -> tuple[set[str], dict[str, str]]:
    """The runs to remove, and the old ones that stay, with the reason."""
    old = {id for id, plan in lineage.runs.items() if plan.started_at < cutoff}
    # An earlier baseline stays too, so that a promotion can be undone.
    reasons = {row["run_id"]: "a promoted baseline" for row in lineage.store.read_rows(PROMOTIONS)}
    staying = (lineage.runs.keys() - old) | reasons.keys()
    for row in lineage.comparisons:
        if row["candidate_run_id"] in staying or row["created_at"] >= cutoff:
            for side in ("candidate_run_id", "baseline_run_id"):
                reasons.setdefault(row[side], "part of a comparison that stays")
    for id in lineage.runs.keys() - old:
        reasons.setdefault(lineage.runs[id].request.baseline_run_id, "the baseline of a run that stays")
    return old - reasons.keys(), {id: reasons[id] for id in sorted(old & reasons.keys())}
