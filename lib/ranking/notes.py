"""What a reader of a ranking's table alone would miss."""

from collections.abc import Iterator

from ...schemas.plans import GradedRun
from ...schemas.rankings import Ranking
from ...schemas.results import RunSummary
from ..comparison.grading_notes import grading_notes
from ..comparison.tables import Scope
from ..display.wording import count, some


def warnings_on(ranking: Ranking, runs: list[GradedRun], summaries: list[RunSummary]) -> Iterator[str]:
    rows = ranking.systems
    if ranking.partial:
        yield f"This ranking is partial: {runs[0].run.selection.narrowed_by} left it {count(rows[0].total, 'case')}."
    if unchecked := max(summary.unchecked for summary in summaries):
        yield f"Up to {count(unchecked, 'case')} of a run passed only because no check could decide them."
    troubles = {
        "Something critical does not pass": [(row.name, row.critical_failures) for row in rows],
        "Undecided cases count as not passed": [(row.name, row.undecided) for row in rows],
        "Failed calls lower both the pass rate and the cost": [(row.name, row.error_rate.count) for row in rows],
        "Reused answers count with their earlier cost, and have no latency": [(row.name, row.reused) for row in rows],
    }
    for trouble, counts in troubles.items():
        if named := [f"{name} ({number:,})" for name, number in counts if number]:
            yield f"{trouble}: {some(named)}."
    models: dict[str, set[str | None]] = {}
    for run in (graded.run for graded in runs if graded.run.settings.get("price")):
        models.setdefault(run.system, set()).add(run.versions.model)
    for system in (system for system, names in models.items() if len(names) > 1):
        yield (
            f"The models of {system} share its one price, so their costs differ only by their tokens. "
            "To compare prices, make each model a system of its own."
        )


def notes_on(scope: Scope, runs: list[GradedRun]) -> list[str]:
    notes = [*runs[0].run.request.notes]
    for graded in runs:
        notes += [*graded.run.notes, *grading_notes(scope.space.store, graded)]
    notes += [f"The judge {name} decides nothing, so it is in no pass rate." for name in runs[0].silent_checks]
    pairwise = [check.name for check in scope.suite.checks if check.type == "preference"]
    notes += [f"The check {name} needs a baseline and is left out; `compare` two runs for it." for name in pairwise]
    if not scope.revealed and (held_out := scope.space.value(f"SELECT count(*) FROM {scope.labels} WHERE is_held_out")):
        notes.append(f"The totals count {count(held_out, 'held-out case')}, which only --reveal shows.")
    return list(dict.fromkeys(notes))
