"""A window's events, summed by side and category in SQL. No single event reaches Python."""

import math
from collections import Counter
from datetime import timedelta
from typing import Any

import numpy as np

from ...schemas.canaries import CanaryPlan
from ...schemas.tables.traffic import INGESTS, LEFT_OUT
from ...store.relations import Relation, new_name, new_table, over
from ...store.store import Store, partition_values
from ...store.traffic import attach_events, attach_keys, ingests_since
from ...store.traffic_log import MACROS, refuse_missing_events
from ...store.workspace import Workspace
from ..traffic.traces import UNKNOWN_VERSION
from .measures import CostPerTask, Measure, Observed, Percentile, Shares, Side

_LOOK_AHEAD = timedelta(days=3)
"""Long enough to see the first event after a quiet weekend."""

_SIDES = """
    SELECT app_version = $canary AS is_canary, category, status, retries, latency_ms,
           least(10 * (epoch_us(timestamp) - $start) // $length, 9) AS tenth,
           -- A failed call stays in the denominator even where the application says no more about it.
           coalesce(completed, CASE WHEN status <> 'ok' THEN false END) AS done,
           CASE WHEN done IS NOT NULL THEN coalesce(cost, CASE WHEN status <> 'ok' THEN 0 END) END AS spent
    FROM events WHERE app_version IN ($control, $canary)
"""
_CATEGORIES = """
    SELECT category, row_number() OVER (ORDER BY category) - 1 AS position FROM sides GROUP BY category
"""
_OF_A_SIDE = "sides JOIN categories ON sides.category IS NOT DISTINCT FROM categories.category WHERE is_canary = $side"
_SUMS = f"""
    SELECT position, count(*) AS events,
           count(done) AS with_done, count(*) FILTER (NOT done) AS not_done,
           count(status) AS with_status, count(*) FILTER (status <> 'ok') AS errors,
           count(*) FILTER (status = 'timeout') AS timeouts,
           count(retries) AS with_retries, count(*) FILTER (retries > 0) AS retried,
           count(latency_ms) AS with_latency,
           count(spent) AS with_cost, count(spent) FILTER (done) AS done_with_cost,
           coalesce(sum(spent), 0) AS cost, coalesce(sum(spent * spent), 0) AS squared_cost,
           coalesce(sum(spent) FILTER (done), 0) AS done_cost
    FROM {_OF_A_SIDE} GROUP BY position
"""
# Bins are 0.2% wide, and each stands for the slowest event in it.
_LATENCIES = f"""
    SELECT max(latency_ms) AS latency, position, count(*) AS events
    FROM {_OF_A_SIDE} AND latency_ms IS NOT NULL
    GROUP BY position, floor(500 * ln(latency_ms + 0.001))
"""
_MIXED = """
    SELECT part, count(DISTINCT version), app_version
    FROM (
        UNPIVOT (SELECT DISTINCT app_version, prompt_version, model, index_version FROM events)
        ON prompt_version, model, index_version INTO NAME part VALUE version
    )
    WHERE app_version IN ($control, $canary) GROUP BY ALL HAVING count(DISTINCT version) > 1
"""


def observe(store: Store, plan: CanaryPlan) -> tuple[Observed, list[str]]:
    """What the window's events show, and remarks on them."""
    window, versions = plan.window, {"control": plan.control, "canary": plan.canary}
    refuse_missing_events(store, window.start, window.end)
    with Workspace(store) as space:
        # Later events first: an ingest that finishes meanwhile must not vouch for a window read without it.
        attach_events(space, later := new_name("later"), window.end, window.end + _LOOK_AHEAD)
        attach_events(space, events := new_name("events"), window.start, window.end)
        start, end = (round(time.timestamp() * 1e6) for time in (window.start, window.end))
        sides = new_table(space, "sides", over(_SIDES, events=events), start=start, length=end - start, **versions)
        numbered = new_table(space, "categories", over(_CATEGORIES, sides=sides))
        categories = [name for (name,) in space.run(f"SELECT category FROM {numbered} ORDER BY position")]
        control, canary = (_side(space, sides, numbered, is_canary, len(categories)) for is_canary in (False, True))
        has_ended = space.value(f"SELECT EXISTS (FROM {later})")
        unexplained = _unexplained(space, events, plan, canary.total / max(control.total, 1))
        observed = Observed(categories, control, canary, has_ended, _rejected(space, events), unexplained)
        notes = [
            f"{app} ran with {number:,} values of {part} in the window."
            for part, number, app in sorted(space.run(over(_MIXED, events=events), **versions))
        ]
        if not (control.total and canary.total):
            seen = space.run(f"SELECT app_version FROM {events} GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT 5")
            names = ", ".join(name for (name,) in seen)
            notes.append(
                f"The busiest app versions in the window are: {names}." if seen else "The window has no events at all."
            )
    return observed, notes


def _unexplained(space: Workspace, events: Relation, plan: CanaryPlan, canary_per_control: float) -> float:
    """Failed traces that were left out, and failed events of no known version."""
    start, end = plan.window.start, plan.window.end
    days = f"{start:%Y-%m-%d}", f"{end:%Y-%m-%d}"
    keys = [key for key in space.store.keys(LEFT_OUT) if days[0] <= partition_values(key)["day"] <= days[1]]
    attach_keys(space, "left_out", LEFT_OUT, keys)
    space.run(MACROS)
    query = f"SELECT count(*) FROM {events} WHERE app_version = $unknown AND status <> 'ok'"
    failures = Counter({UNKNOWN_VERSION: space.value(query, unknown=UNKNOWN_VERSION)})
    if keys:
        query = f"""
            SELECT app_version, count(DISTINCT id_hash) FROM left_out
            WHERE timestamp >= $start::TIMESTAMPTZ AND timestamp < $end::TIMESTAMPTZ
              AND id_hash NOT IN (SELECT id_hash(id) FROM {events})
            GROUP BY app_version
        """
        failures.update(dict(space.run(query, start=start.isoformat(), end=end.isoformat())))
    unversioned = 0 if UNKNOWN_VERSION in (plan.control, plan.canary) else failures[UNKNOWN_VERSION]
    return unversioned + max(failures[plan.canary] - failures[plan.control] * canary_per_control, 0)


def _rejected(space: Workspace, events: Relation) -> float:
    """A rejected row has no time to go by, so each ingest's are shared out as its other rows were.

    Those of an ingest with no new event go with the one before it, whose share they can only raise.
    """
    in_window = space.run(f"SELECT ingest_id, count(*) FROM {events} GROUP BY ingest_id")
    shares: dict[str, float] = {}
    owner, rejected, rows = "", 0, 0
    for marker in ingests_since(space.store, dict(in_window), space.store.keys(INGESTS)):
        if marker["events"]:
            owner, rejected, rows = marker["ingest_id"], 0, 0
        rejected += marker["rejected"] - (marker["recovered"] or 0)
        rows += marker["events"] + marker["repeats"]
        shares[owner] = max(rejected / max(rows, 1), shares.get(owner, -math.inf))
    return max(sum(number * shares[ingest_id] for ingest_id, number in in_window), 0)


def _side(space: Workspace, sides: Relation, numbered: Relation, is_canary: bool, categories: int) -> Side:
    def columns(sql: str, order: str = "") -> dict[str, Any]:
        query = over(sql, sides=sides, categories=numbered) + order
        return space.db.execute(query, {"side": is_canary}).fetchnumpy()

    def spread(found: dict[str, Any], name: str, length: int = categories) -> Any:
        return np.bincount(found["position"], found[name], length).astype(float)

    found, bins = columns(_SUMS), columns(_LATENCIES, " ORDER BY latency")
    sums = {name: spread(found, name) for name in found}
    measures: dict[str, Measure] = {
        "completion_rate": Shares(sums["with_done"], sums["not_done"]),
        "error_rate": Shares(sums["with_status"], sums["errors"]),
        "timeout_rate": Shares(sums["with_status"], sums["timeouts"]),
        "retry_rate": Shares(sums["with_retries"], sums["retried"]),
        "cost_per_completed_task": CostPerTask(
            sums["with_cost"], sums["done_with_cost"], sums["cost"], sums["squared_cost"], sums["done_cost"]
        ),
    }
    for level in (50, 95, 99):
        measures[f"latency_p{level}_ms"] = Percentile(
            sums["with_latency"], level / 100, bins["latency"], bins["position"], bins["events"]
        )
    tenths = columns(
        "SELECT tenth::BIGINT AS position, count(*) AS events FROM sides WHERE is_canary = $side GROUP BY 1"
    )
    return Side(sums["events"], measures, spread(tenths, "events", 10))
