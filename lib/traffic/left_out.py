"""Traces that failed and are no event, since nothing ties them to a model. A canary must not be promoted past them."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from ...schemas.tables.traffic import LEFT_OUT
from ...schemas.values import digest
from ...store.store import Store
from ...store.traffic_log import id_hash
from ...store.workspace import Workspace
from .events import EventMaker
from .traces import UNKNOWN_VERSION, Span

Row = dict[str, Any]


def failure_in(spans: list[Span], maker: EventMaker) -> Row | None:
    """A request for a page that does not exist is no failure of the application's."""
    failed = [span for span in spans if span["failure"] and (span["routes"] or not span["is_server"])]
    if not failed or not 0 < failed[0]["start"] < 2**63:
        return None
    version = next((span["fields"]["app_version"] for span in (*failed, *spans) if "app_version" in span["fields"]), "")
    return {
        "id_hash": id_hash(spans[0]["trace"]),
        "timestamp": datetime.fromtimestamp(failed[0]["start"] / 1e9, UTC),
        "app_version": maker.redactor.version(
            str(version or maker.defaults.get("app_version") or UNKNOWN_VERSION).strip()
        ),
        "routes": [span["routes"][0] for span in failed if span["routes"]],
    }


def record_left_out(store: Store, failures: list[Row]) -> None:
    by_day = defaultdict(list)
    for failure in failures:
        by_day[failure["timestamp"].date().isoformat()].append(failure)
    for day, rows in by_day.items():
        store.write_rows(LEFT_OUT, rows, digest([row["id_hash"] for row in rows]), day=day)


def were_left_out_at(store: Store, routes: set[str]) -> bool:
    with Workspace(store) as space:
        space.attach("left_out", LEFT_OUT)
        return space.value(
            "SELECT EXISTS (FROM left_out WHERE list_has_any(routes, $routes::TEXT[]))", routes=list(routes)
        )
