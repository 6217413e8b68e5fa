"""Labelling answers for a judge. A sheet here is what `review export` makes, and a label what `review import` stores."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from ...lib.display.addresses import address
from ...lib.workbench.finding import NotFound, shown_text
from ...lib.workbench.sheets import Row, read_sheet
from ...store.runs import find_plan
from ..visit import Visit, Visiting

router = APIRouter()
Number = Annotated[int, Form(ge=0, le=10**5)]


@router.post("/comparisons/{comparison:name}/sheets")
def start(
    visit: Visiting,
    comparison: str,
    sample: Number = 20,
    synthetic: Number = 0,
    seed: Number = 0,
    blind: Annotated[bool, Form()] = False,
) -> Response:
    from ...tasks.judging.review_export import export_review

    made, sheet = export_review(visit.bench.store, comparison, sample, seed, blind, reveal=False, synthetic=synthetic)
    if not len(sheet):
        raise NotFound("There is nothing to label: no answer was undecided or a regression, and the sample drew none.")
    return visit.go(address("sheets", made.review_id, "1", verdicts=not blind and 1))


def _items(visit: Visit, review_id: str, number: int = 1) -> list[Row]:
    if not 0 < number <= len(items := read_sheet(visit.bench.store, review_id)):
        raise NotFound(f"The store has no item {number} of a sheet '{review_id}'.")
    return items


def _own(item: Row, reviewer: str) -> Row | None:
    return next((label for label in item["labels"] if label["reviewer"].lower() == reviewer.lower()), None)


def _values(visit: Visit, items: list[Row], review_id: str, verdicts: bool) -> Row:
    suite = items[0]["suite"]
    redactor = visit.bench.redactor(suite, find_plan(visit.bench.store, items[0]["run_id"], suite))
    return {
        "review_id": review_id,
        "suite": suite,
        "items": items,
        "own": [_own(item, visit.name) for item in items],
        "verdicts": verdicts and 1,
        "as_shown": lambda text: shown_text(redactor, text),
        "shown_id": redactor.label if redactor else str,
    }


@router.get("/sheets/{review_id:name}")
def sheet(visit: Visiting, review_id: str, verdicts: bool = False) -> Response:
    return visit.page("sheet", **_values(visit, _items(visit, review_id), review_id, verdicts))


@router.get("/sheets/{review_id:name}/{number:int}")
def item(visit: Visiting, review_id: str, number: int, verdicts: bool = False) -> Response:
    """Blind unless the address says otherwise, so that a pasted link gives nothing away."""
    return visit.page("item", **_values(visit, _items(visit, review_id, number), review_id, verdicts), number=number)


@router.post("/sheets/{review_id:name}/{number:int}")
def label(
    visit: Visiting,
    review_id: str,
    number: int,
    label: Annotated[str, Form()],
    name: Annotated[str, Form()] = "",
    note: Annotated[str, Form(max_length=10_000)] = "",
    verdicts: bool = False,
) -> Response:
    from ...tasks.judging.review_import import label_item

    items = _items(visit, review_id, number)
    with visit.signed(name):
        label_item(visit.bench.store, items[number - 1], label, visit.name, note.strip() or None)
    others = [*range(number + 1, len(items) + 1), *range(1, number)]
    following = [str(other) for other in others if not _own(items[other - 1], visit.name)][:1]
    return visit.go(address("sheets", review_id, *following, verdicts=verdicts and 1))
