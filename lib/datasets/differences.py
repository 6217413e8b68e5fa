"""How two versions of a dataset differ, case by case."""

from ...schemas.cases import LABELS
from ...schemas.dataset_reports import DatasetDiff, Listed, Side
from ...schemas.sources import DatasetSource
from ...schemas.tables.datasets import CASES
from ...store.store import Store
from ...store.workspace import Workspace
from .listing import IF_HELD_OUT, listed
from .versions import attach_dataset

_DERIVED = ("case_id", "relevant_ids", "input_hash", "content_hash")
_AS_USERS_WRITE = {"judgments": "relevant_ids", "turn_labels": "labels of turns"} | {
    label.column: name for name, label in LABELS.items() if label.column
}
_CHANGED_FIELDS = ", ".join(
    f"if(old.{name} IS DISTINCT FROM new.{name}, '{_AS_USERS_WRITE.get(name, name)}', NULL)"
    for name in CASES.arrow_schema.names
    if name not in _DERIVED
)


def diff_datasets(store: Store, old: DatasetSource, new: DatasetSource, reveal_in: str | None = None) -> DatasetDiff:
    with Workspace(store) as space:
        before, after = (
            Side(dataset_version=attach_dataset(space, view, source), cases=space.value(f"SELECT count(*) FROM {view}"))
            for view, source in (("old", old), ("new", new))
        )
        space.run(IF_HELD_OUT)
        space.run("""
            CREATE TEMP TABLE changed AS
            SELECT case_id, if_held_out(case_id, old.split) || if_held_out(case_id, new.split) AS held_out_ids,
                   CASE WHEN old.split IS NULL THEN 'added' WHEN new.split IS NULL THEN 'removed'
                        WHEN old.input_hash <> new.input_hash THEN 'reworded' ELSE 'relabelled' END AS change
            FROM old FULL JOIN new USING (case_id) WHERE old.content_hash IS DISTINCT FROM new.content_hash
        """)

        def alone(change: str) -> Listed:
            return listed(
                space,
                "SELECT case_id AS id, held_out_ids FROM changed WHERE change = $change",
                reveal_in,
                change=change,
            )

        def with_fields(change: str) -> Listed:
            found = f"""
                SELECT case_id AS id, held_out_ids, list_filter([{_CHANGED_FIELDS}], lambda name: name IS NOT NULL) AS fields
                FROM changed JOIN old USING (case_id) JOIN new USING (case_id) WHERE change = $change
            """
            return listed(space, found, reveal_in, change=change)

        return DatasetDiff(
            old=before,
            new=after,
            added=alone("added"),
            removed=alone("removed"),
            reworded=with_fields("reworded"),
            relabelled=with_fields("relabelled"),
            unchanged=after.cases - space.value("SELECT count(*) FROM changed WHERE change <> 'removed'"),
        )
