"""Traffic, canaries, and turning a kept failure into a draft case."""

from datetime import UTC, date, datetime, time, timedelta
from math import ceil
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import BeforeValidator, Field

from ...lib.display.addresses import address
from ...lib.monitoring.page import canary_values, traffic_values
from ...lib.monitoring.reports import headline
from ...lib.monitoring.summaries import summarize
from ...lib.workbench.finding import NotFound
from ...lib.workbench.kept import SELECTIONS, Kept
from ...schemas.canaries import VERDICTS, CanaryDecision
from ...schemas.monitoring import VERSION_COLUMNS
from ...schemas.tables.canaries import CANARY_PLANS
from ...store.store import Store
from ...store.workspace import Workspace
from ..visit import Visiting
from .cases import Page

router = APIRouter()
Day = Annotated[Annotated[date, Field(lt=date.max)] | None, BeforeValidator(lambda given: given or None)]
Selection = Literal["failed", "feedback", "drafts", "all"]
_EVENTS_A_PAGE = 25


@router.get("/traffic")
def traffic(
    visit: Visiting, first: Day = None, last: Day = None, by: Literal["app", "prompt", "model", "index", "all"] = "app"
) -> Response:
    since = first and datetime.combine(first, time(), UTC)
    until = last and datetime.combine(last + timedelta(1), time(), UTC)
    report = summarize(visit.bench.store, list(VERSION_COLUMNS) if by == "all" else [by], since, until)
    return visit.page("traffic", **traffic_values(visit.bench.store, report), first=first, last=last, by=by)


def _last_look(store: Store, name: str) -> CanaryDecision | None:
    return store.read_model(f"canary_reports/{name}/decision.json", CanaryDecision)


@router.get("/canaries")
def canaries(visit: Visiting) -> Response:
    store = visit.bench.store
    plans = sorted(store.read_rows(CANARY_PLANS), key=lambda plan: plan["window_start"], reverse=True)
    looks = [(plan, _last_look(store, plan["plan"])) for plan in plans]
    return visit.page("canaries", looks=looks, headline=headline, tones=VERDICTS)


@router.get("/canaries/{name:name}")
def canary(visit: Visiting, name: str) -> Response:
    if not (look := _last_look(visit.bench.store, name)):
        raise NotFound(f"The store has no decision on a canary '{name}'.")
    return visit.page("canary", **canary_values(visit.bench.store, look))


@router.get("/events")
def events(visit: Visiting, show: Selection = "failed", page: Page = 1) -> Response:
    with Workspace(visit.bench.store) as space:
        kept = Kept(space, visit.bench.policy)
        counts, rows = kept.counts(), kept.page(show, _EVENTS_A_PAGE, page)
    pages = ceil(counts[show] / _EVENTS_A_PAGE)
    return visit.page("events", events=rows, counts=counts, selections=SELECTIONS, show=show, page=page, pages=pages)


def _event(visit: Visiting, id: str, show: str) -> dict[str, str]:
    with Workspace(visit.bench.store) as space:
        if event := Kept(space, visit.bench.policy).find(id, show):
            return event
    raise NotFound("No text is kept for that event. It may have expired or been erased.")


@router.get("/events/{event_id:text}")
def event(visit: Visiting, event_id: str, id: str = "", show: Selection = "failed") -> Response:
    return visit.page("event", event=_event(visit, event_id or id, show), show=show)


@router.post("/drafts")
def draft(
    visit: Visiting,
    id: str,
    show: Selection = "failed",
    name: Annotated[str, Form()] = "",
    reason: Annotated[str, Form(max_length=10_000)] = "",
) -> Response:
    from ...tasks.privacy.drafts import add_draft

    following = _event(visit, id, show)["next"]
    with visit.signed(name):
        add_draft(visit.bench.store, id, reason, visit.bench.policy)
    return visit.go(address("events", following or id, show=show, done="drafted"))
