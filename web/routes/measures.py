"""Rankings, and the calibrations of judges."""

from itertools import groupby

from fastapi import APIRouter, Response

from ...lib.display.addresses import address
from ...lib.display.wording import percent
from ...lib.judges.calibrations import calibration_figures, confusion_table, in_plain_words
from ...lib.ranking.page import ranking_values
from ...lib.reports.lines import Reading, line_chart
from ...lib.workbench.finding import NotFound, shown_text
from ...schemas.judges import Calibration
from ...schemas.plans import GradedRun
from ...schemas.tables.judges import CALIBRATIONS
from ...schemas.tables.rankings import RANKINGS
from ...store.rankings import find_ranking, load_runs
from ...store.store import Store
from ...store.workspace import Workspace
from ..visit import Visiting

router = APIRouter()


@router.get("/rankings")
def rankings(visit: Visiting) -> Response:
    rows = sorted(
        visit.bench.store.read_rows(RANKINGS), key=lambda row: (row["created_at"], -row["place"]), reverse=True
    )
    latest: dict[str, list[dict[str, object]]] = {}
    for (id, _), own in groupby(rows, lambda row: (row["ranking_id"], row["created_at"])):
        latest.setdefault(id, list(own))
    return visit.page("rankings", rankings=list(latest.values()))


@router.get("/rankings/{id:name}")
def ranking(visit: Visiting, id: str) -> Response:
    store = visit.bench.store
    if not (found := find_ranking(store, id)):
        raise NotFound(f"The store has no ranking '{id}'. It may be unfinished, or retention may have removed it.")
    graders = {row.run_id: row.grader_version for row in found.systems}
    runs = [
        GradedRun(run=run, dataset_version=found.dataset_version, grader_version=graders[run.run_id])
        for run in load_runs(store, id)
    ]
    with Workspace(store) as space:
        values = ranking_values(space, found, runs, visit.bench.redactor(found.suite, runs[0].run), False, served=True)
    return visit.page("ranking", **values)


def _calibrations(store: Store) -> list[Calibration]:
    """Newest first."""
    found = (Calibration.model_validate_json(row["record"]) for row in store.read_rows(CALIBRATIONS))
    return sorted(found, key=lambda calibration: calibration.created_at, reverse=True)


@router.get("/judges")
def judges(visit: Visiting) -> Response:
    by_check: dict[str, list[Calibration]] = {}
    for calibration in _calibrations(visit.bench.store):
        by_check.setdefault(calibration.check, []).append(calibration)
    sections = []
    for check, own in by_check.items():
        series = {
            name: [
                Reading(each.created_at, getattr(each, field).value, href=address("judges", each.calibration_id))
                for each in reversed(own)
            ]
            for name, field in (
                ("wrong answers not rejected", "not_rejected"),
                ("right answers not accepted", "not_accepted"),
            )
        }
        sections.append((check, own, line_chart("Errors", series, percent)))
    return visit.page("judges", sections=sections, in_plain_words=in_plain_words)


@router.get("/judges/{id:name}")
def calibration(visit: Visiting, id: str) -> Response:
    every = _calibrations(visit.bench.store)
    if not (found := next((each for each in every if each.calibration_id == id), None)):
        raise NotFound(f"The store has no calibration '{id}'.")
    redactor = visit.bench.redactor(None)  # a calibration does not say whose answers it used
    return visit.page(
        "calibration",
        calibration=found,
        newest=next(each for each in every if (each.judge_version, each.min) == (found.judge_version, found.min)),
        summary=in_plain_words(found),
        rows=calibration_figures(found),
        confusion=confusion_table(found),
        as_shown=lambda text: shown_text(redactor, text),
    )
