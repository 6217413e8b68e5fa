"""The notes that grading left on a run: ids that nearly meet their labels, settings with no effect, and the like."""

from ...schemas.plans import GradedRun
from ...store.store import Store


def grading_notes(store: Store, graded: GradedRun) -> list[str]:
    return [
        note for row in store.read_rows(graded.run.tables.gradings, **graded.key) for note in row.get("notes") or ()
    ]
