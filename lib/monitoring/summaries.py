"""The traffic report, which is the analysts' views over a period."""

from datetime import datetime

from ...schemas.monitoring import MAX_LISTED_GROUPS, VERSION_COLUMNS, TrafficGroup, TrafficReport
from ...store.catalog import all_views
from ...store.relations import Relation, new_table, new_view, over
from ...store.store import Store
from ...store.traffic import attach_events
from ...store.workspace import Workspace

_KINDS_LISTED = 12
_SAME_GROUP = " AND ".join(f"signals.{key} IS NOT DISTINCT FROM rollups.{key}" for key in VERSION_COLUMNS.values())


def summarize(store: Store, by: list[str], since: datetime | None, until: datetime | None) -> TrafficReport:
    """`by` names the parts of a version that tell groups apart."""
    columns = [column for part, column in VERSION_COLUMNS.items() if part in by]
    blanks = ", ".join(f"{key if key in columns else 'NULL::VARCHAR'} AS {key}" for key in VERSION_COLUMNS.values())
    notes = []
    with Workspace(store) as space:
        attach_events(space, "events", since, until)
        traffic = new_view(space, "traffic", f"SELECT * REPLACE ({blanks}) FROM events")
        rollups, signals = (
            new_table(space, name, over(all_views()[f"traffic_{name}"].sql, traffic=traffic))
            for name in ("rollups", "signals")
        )
        events = space.value(f"SELECT coalesce(sum(events), 0) FROM {rollups} WHERE all_categories")
        if space.value(f"SELECT count(*) FROM {rollups} WHERE NOT all_categories") > MAX_LISTED_GROUPS:
            notes.append(f"Only the {MAX_LISTED_GROUPS} largest groups are listed; traffic_by_category has them all.")
        versions, categories = (_groups(space, rollups, signals, whole) for whole in (True, False))
    return TrafficReport(
        since=since, until=until, by=columns, events=events, versions=versions, categories=categories, notes=notes
    )


def _groups(space: Workspace, rollups: Relation, signals: Relation, all_categories: bool) -> list[TrafficGroup]:
    listed = new_table(
        space,
        "listed",
        f"""
        SELECT row_number() OVER (ORDER BY app_version, prompt_version, model, index_version, category) AS position, *
        FROM (FROM {rollups} WHERE all_categories = $all ORDER BY events DESC, app_version, category LIMIT $most)
        """,
        all=all_categories,
        most=MAX_LISTED_GROUPS,
    )
    rows = space.rows(f"FROM {listed} ORDER BY position")
    groups = [TrafficGroup(**row, errors_by_kind={}, feedback={}) for row in rows]
    tallies = space.run(f"""
        SELECT position, signal, kind, sum(signals.events) AS total
        FROM {listed} AS rollups JOIN {signals} AS signals ON {_SAME_GROUP}
        WHERE all_categories OR signals.category IS NOT DISTINCT FROM rollups.category
        GROUP BY position, signal, kind
        QUALIFY row_number() OVER (PARTITION BY position, signal ORDER BY total DESC, kind) <= {_KINDS_LISTED}
        ORDER BY total DESC, kind
    """)
    for position, signal, kind, total in tallies:
        group = groups[position - 1]
        (group.feedback if signal == "feedback" else group.errors_by_kind)[kind] = total
    return groups
