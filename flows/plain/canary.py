"""Checking a canary: ingest, decide, announce."""

from pathlib import Path

from ...lib.monitoring.plans import EXAMPLE, EXAMPLE_EVENTS, EXAMPLE_STORE, read_canary_plan
from ...schemas.canaries import CanaryDecision
from ...store.store import Store
from ...tasks.production.canaries import check_ingest, decide_canary, register_plan
from .._notifying import tell_decision
from .traffic import ingest_traffic


def check_canary(
    plan: str | Path,
    *,
    events: str | Path | None = None,
    policy: str | Path | None = None,
    store: str | Path | None = None,
    out: str | Path | None = None,
) -> CanaryDecision:
    """Decide on a canary from the stored traffic, after ingesting what is new in `events` (a file, a folder or S3).

    `policy` is the privacy policy for that ingest, and `out` a file for the decision's page.
    """
    terms, opened = read_canary_plan(plan), Store(store)
    if str(plan) == EXAMPLE and not events:
        events, opened = EXAMPLE_EVENTS, Store(opened.url(EXAMPLE_STORE))
    register_plan(opened, terms)
    if events:
        check_ingest(ingest_traffic(events, store=opened.location, policy=policy, only_new=True))
    look = decide_canary(opened, terms, out)
    tell_decision(opened, terms, look)
    return look
