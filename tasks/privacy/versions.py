"""Dataset versions that hold a case made from an erased event."""

from ...schemas.privacy import ReachedVersion
from ...schemas.tables import all_tables
from ...schemas.tables.datasets import CASES
from ...schemas.tables.judges import JUDGE_REPLIES, OF_REVIEWS, REVIEW_ITEMS, UNFINISHED_REPLIES
from ...store.promotions import promoted_run
from ...store.store import Store, partition_values
from ...store.traffic_log import case_id_of
from ...store.workspace import Workspace
from .judged import find_leftovers, remove_replies
from .lineage import Lineage
from .removing import keys_under, remove_files, remove_rows


def find_reached(store: Store, hashed_ids: list[str]) -> list[ReachedVersion]:
    case_ids, found = [case_id_of(hashed) for hashed in hashed_ids], {}
    with Workspace(store) as space:
        for version in {partition_values(key)["dataset_version"] for key in store.keys(CASES)} if case_ids else ():
            space.attach("cases", CASES, dataset_version=version)
            query = "SELECT list(case_id ORDER BY case_id) FROM cases WHERE case_id IN (SELECT unnest($ids::TEXT[]))"
            if cases := space.value(query, ids=case_ids):
                found[version] = cases
    runs = Lineage.of(store).runs.values() if found else ()
    reached = []
    for version, cases in sorted(found.items()):
        asked = [run for run in runs if run.dataset_version == version]
        baseline = next((run for run in asked if promoted_run(store, run.suite) == run.run_id), None)
        obstacle = f"run {baseline.run_id} is the promoted baseline of '{baseline.suite}'" if baseline else None
        run_ids = sorted(run.run_id for run in asked)
        reached.append(ReachedVersion(dataset_version=version, cases=cases, runs=run_ids, obstacle=obstacle))
    return reached


def remove_version(store: Store, reached: ReachedVersion) -> None:
    """Outputs, grades, judges' replies and reports may all repeat a case's text, so its runs go with it."""
    lineage = Lineage.of(store)
    runs = [*reached.runs, *(plan.run_id for plan in lineage.extras_of(reached.runs))]
    lineage.forget_releases(runs)
    if any(row["case_id"] in reached.cases for row in store.read_rows(REVIEW_ITEMS)):
        runs += (calibrations := _calibrations_of_reviews(store))
        remove_files(store, keys_under(store, asked_for=calibrations))
    for table in all_tables():
        names = table.arrow_schema.names
        if "asked_for" in names:
            remove_rows(store, store.keys(table), "asked_for", runs)
        elif "case_id" in names and not {"run_id", "comparison_id", "dataset_version"} & set(table.partitions):
            remove_rows(store, store.keys(table), "case_id", reached.cases)
    keys = lineage.keys_of(reached.runs, reached.dataset_version)
    # These runs may have reused the replies of one that retention has removed since.
    remove_replies(store, find_leftovers(store, reached.runs, keys))
    remove_files(store, keys)


def _calibrations_of_reviews(store: Store) -> list[str]:
    """Their replies do not tell which answer they are about, once it was corrupted or padded. They can be asked again."""
    with Workspace(store) as space:
        space.attach("replies", JUDGE_REPLIES)
        jobs = {job for (job,) in space.run("SELECT DISTINCT asked_for FROM replies")}
    jobs.update(partition_values(key)["asked_for"] for key in store.keys(UNFINISHED_REPLIES))
    return sorted(job for job in jobs if job.startswith(OF_REVIEWS))
