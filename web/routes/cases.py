"""A comparison or a run with all of its cases, one case of it, and a case over time."""

from math import ceil
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from markupsafe import Markup

from ...lib.datasets.relabelling import as_typed, written_labels
from ...lib.display.addresses import address
from ...lib.reports.examples import Example
from ...lib.reports.outline import KINDS
from ...lib.reports.page import render_card
from ...lib.reports.room import ALONE
from ...lib.workbench.details import Details, read_details
from ...lib.workbench.finding import NotFound, comparisons_of, shown_text
from ...lib.workbench.history import read_history
from ...lib.workbench.listing import PAGE_SIZE, Listing, Row
from ...lib.workbench.overview import worse_than
from ...schemas.errors import InputError
from ...store import promotions
from ...store.holdout import may_show, record_reveal
from ...store.reviews import disagree
from ...store.runs import is_finished, newest_runs
from ..places import Place, Placed, under_each
from ..visit import Visit, Visiting

router = APIRouter()
Page = Annotated[int, Query(ge=1, le=10**7)]

TITLES = {kind: title for kind, (_, title, _) in KINDS.items()} | {"passing": "Passing"}
FINDINGS = {"confirmed": "confirmed", "wrong_label": "a label is wrong", "wrong_check": "a check is wrong"}
_RECENT_RUNS = 20
_RUNS_A_PAGE = 400


@under_each(router, "GET", "")
def cases(visit: Visiting, place: Placed, page: Page = 1) -> Response:
    bench, run = visit.bench, place.run
    about = {
        "place": place,
        "link": place.link,
        "run": run,
        "verdicts": comparisons_of(bench.store, run),
        "worse_than": worse_than,
        "in_force": promotions.promoted_run(bench.store, run.suite),
        "suite_file": bench.suite_file(run.suite, run),
        "is_finished": is_finished(bench.store, run),
    }
    if not place.shown:
        return visit.page("run", **about, listing=None)
    with bench.opened(place.shown) as opened:
        listing = opened.listing
        selected = listing.select(place.filters, page)
        is_open = len(selected.rows) <= 3
        cards = [
            _card(listing, row, example, href=place.to("cases", row["shown_id"]), is_open=is_open or not number)
            for number, (row, example) in enumerate(zip(selected.rows, listing.examples(selected.rows), strict=True))
        ]
        about |= {"listing": listing, "selected": selected, "cards": cards, "titles": _titles(place)}
        about |= {"page": page, "pages": ceil(selected.total / PAGE_SIZE), "page_size": PAGE_SIZE}
        return visit.page("page", **about, **opened.report) if place.shown.comparison else visit.page("run", **about)


def _titles(place: Place) -> dict[str, str]:
    return TITLES if place.baseline else TITLES | {"failure": "Failures"}


def _card(listing: Listing, row: Row, example: Example, **values: Any) -> Markup:
    reviews = listing.reviews.get(row["case_id"], [])
    badges = [] if may_show(row["split"]) else [("", "held out")]
    if reviews and disagree(reviews):
        badges.append(("inconclusive", "reviewers disagree"))
    elif reviews:
        badges.append(("", FINDINGS[reviews[0].finding]))
    if row["kind"] == "passing":
        badges.append(("pass", "pass"))
    return render_card(example, listing.tables, badges=badges, **values)


@under_each(router, "GET", "/cases/{case_id:text}")
def case(
    visit: Visiting,
    place: Placed,
    case_id: str,
    id: str = "",
    trial: Annotated[int | None, Query(ge=1, le=10**6)] = None,
) -> Response:
    return case_page(visit, place, case_id or id, trial)


def case_page(
    visit: Visit, place: Place, shown_id: str, trial: int | None = None, refused: Row | None = None
) -> Response:
    """`refused` has what a reviewer typed, and why it was not stored."""
    with visit.bench.opened(place.graded()) as opened:
        listing, redactor = opened.listing, opened.tables.redactor
        row = found_case(listing, shown_id)
        if not row["is_shown"]:
            return visit.page("held_out", 403, suite=place.run.suite, action=place.to("reveal", id=shown_id))
        (example,) = listing.examples([row], ALONE, trial)
        details = read_details(
            opened.tables, row["case_id"], {side: own["trial"] for side, own in example.outputs.items()}
        )
        reviews = listing.reviews.get(row["case_id"], [])
        unreviewed_too = place.filters.model_copy(update={"review": None})
        values = {
            "card": _card(listing, row, example, is_open=True),
            # One that has just been reviewed has left the list, and a slip must be easy to go back to.
            "around": listing.neighbours(row, place.filters)
            | (
                {"previous": listing.neighbours(row, unreviewed_too)["previous"]}
                if place.filters.review == "none"
                else {}
            ),
            "shown": opened.tables.shown,
            "silent_checks": opened.tables.silent_checks,
            "labels": as_typed(shown_labels(listing, details)),
        }
    history = read_history(
        visit.bench.store, place.run.suite, shown_id, visit.bench.redactor(place.run.suite, place.run), _RECENT_RUNS
    )
    return visit.page(
        "case",
        400 if refused else 200,
        **values,
        place=place,
        row=row,
        page_size=PAGE_SIZE,
        details=details,
        reviews=reviews,
        disagree=disagree(reviews),
        findings=FINDINGS,
        history=history,
        refused=refused,
        as_shown=lambda text: shown_text(redactor, text),
    )


def found_case(listing: Listing, shown_id: str) -> Row:
    if row := listing.find(shown_id):
        return row
    raise NotFound(f"Run {listing.shown.run_id} was not graded on a case '{shown_id}'.")


def shown_labels(listing: Listing, details: Details) -> Row:
    labels, redactor = written_labels(details.stored), listing.tables.redactor
    return {name: redactor.value(value) for name, value in labels.items()} if redactor else labels


@under_each(router, "POST", "/reveal")
def reveal(visit: Visiting, place: Placed, name: Annotated[str, Form()] = "", id: str = "") -> Response:
    """One case, or all that the filters match."""
    with visit.signed(name), visit.bench.opened(place.graded()) as opened:
        listing = opened.listing
        ids = [row["case_id"]] * (not row["is_shown"]) if (row := id and found_case(listing, id)) else None
        record_reveal(visit.bench.store, listing.shown.suite, listing.hidden_ids(place.filters) if ids is None else ids)
    return visit.go(place.to("cases", id) if id else place.narrowed())


@router.get("/suites/{suite:name}/cases/{case_id:text}")
def history(visit: Visiting, suite: str, case_id: str, id: str = "", page: Page = 1) -> Response:
    case_id, store = case_id or id, visit.bench.store
    redactor = visit.bench.redactor(suite, next(newest_runs(store, suite), None))
    if not (found := read_history(store, suite, case_id, redactor, _RUNS_A_PAGE, (page - 1) * _RUNS_A_PAGE)):
        raise NotFound(f"The graded runs of '{suite}' have no case '{case_id}'.")
    if found.is_hidden:
        return visit.page("held_out", 403, suite=suite, action=address("suites", suite, "reveal", id=case_id))
    return visit.page("history", suite=suite, case_id=case_id, history=found, page=page)


@router.post("/suites/{suite:name}/reveal")
def reveal_history(visit: Visiting, suite: str, id: str, name: Annotated[str, Form()] = "") -> Response:
    store = visit.bench.store
    redactor = visit.bench.redactor(suite, next(newest_runs(store, suite), None))
    with visit.signed(name):
        if not (found := read_history(store, suite, id, redactor, _RUNS_A_PAGE)):
            raise InputError(f"The graded runs of '{suite}' have no case '{id}'")
        record_reveal(store, suite, [found.stored_id] * found.is_hidden)
    return visit.go(address("suites", suite, "cases", id))
