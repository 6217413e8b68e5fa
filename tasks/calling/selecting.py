"""From what was asked for to the cases that a run takes. A name that matches no case is refused."""

from difflib import get_close_matches

from ...lib.datasets.selection import chosen_cases
from ...lib.display.progress import log
from ...lib.display.wording import count, some
from ...schemas.errors import InputError
from ...schemas.plans import LAST, RunPlan, Selection
from ...schemas.tables.datasets import CASES
from ...store.failures import failed_cases
from ...store.holdout import may_show_sql
from ...store.relations import Relation, stored_rows
from ...store.runs import load_finished, newest_runs
from ...store.workspace import Workspace

_MOST_NAMES_TO_SEARCH = 10_000


def settled(
    space: Workspace, suite: str, dataset_version: str, asked: Selection, systems: list[str]
) -> tuple[Selection, list[str]]:
    """The selection with the ids that `failed_in` stands for, so that a resume takes the same cases. Gives notes."""
    dataset, notes = stored_rows(space, CASES, dataset_version=dataset_version), []
    # No message may name a held-out case, nor a label that only such cases have.
    open_cases = f"(FROM {dataset} WHERE {may_show_sql()})"
    _refuse_unknown(space, open_cases, "case_id", asked.cases, "the id")
    _refuse_unknown(space, open_cases, "category", asked.categories, "the category")
    _refuse_unknown(space, open_cases, "unnest(tags)", asked.tags, "the tag")
    if asked.failed_in:
        run = _earlier_run(space, suite, asked.failed_in, systems)
        failed = failed_cases(space, run)
        ids = [id for (id,) in space.run(f"SELECT case_id FROM {open_cases} SEMI JOIN {failed} USING (case_id)")]
        if not ids:
            raise InputError(
                f"--failed selects nothing: run {run.run_id} failed no case that the dataset has outside holdout"
            )
        log.info("Run %s of %s failed %s.", run.run_id, run.name, count(len(ids), "case"))
        if gone := space.value(f"SELECT count(*) FROM {failed} ANTI JOIN {open_cases} USING (case_id)"):
            notes.append(f"--failed left out {count(gone, 'case')} that the dataset now lacks or holds out.")
        asked = asked.model_copy(update={"failed_in": run.run_id, "failed": sorted(ids)})

    chosen = f"({chosen_cases(space, dataset, asked)})"
    if not space.run(f"SELECT 1 FROM {chosen} LIMIT 1"):
        raise InputError(
            f"No case in {', '.join(asked.splits)} matches {' and '.join(asked.picked_by)}; "
            "a case has to match every one of these options"
        )
    if missed := _lacking(space, chosen, "case_id", asked.cases):
        raise InputError(
            f"--case names {some(missed)}, which the other options leave out; a case has to match them all"
        )
    return asked, notes


def _earlier_run(space: Workspace, suite: str, name: str, systems: list[str]) -> RunPlan:
    store = space.store
    if name != LAST:
        return load_finished(store, name, suite)
    if len(systems) > 1:
        raise InputError(f"--failed {LAST} could mean a run of {' or of '.join(systems)}; give the run's id")
    if run := next((run for run in newest_runs(store, suite) if run.system == systems[0]), None):
        return run
    raise InputError(f"--failed {LAST} finds no finished run of {systems[0]} on '{suite}' in {store.location}")


def _lacking(space: Workspace, cases: Relation, column: str, names: list[str]) -> list[str]:
    if not names:
        return []
    query = f"SELECT unnest($names::TEXT[]) EXCEPT SELECT {column} FROM {cases} ORDER BY 1"
    return [name for (name,) in space.run(query, names=names)]


def _refuse_unknown(space: Workspace, cases: Relation, column: str, names: list[str], what: str) -> None:
    """Even one of several: a misspelt name would leave out the very case that was to be tried."""
    if not (unknown := _lacking(space, cases, column, names)):
        return
    query = f"SELECT DISTINCT name FROM (SELECT {column} AS name FROM {cases}) WHERE name IS NOT NULL ORDER BY 1"
    known = [name for (name,) in space.run(f"{query} LIMIT {_MOST_NAMES_TO_SEARCH}")]
    close = get_close_matches(unknown[0], known, n=1)
    hint = f"did you mean '{close[0]}'?" if close else f"there are {some(known, shown=10) or 'none'}"
    raise InputError(f"No case outside holdout has {what} {some([repr(name) for name in unknown])}; {hint}")
