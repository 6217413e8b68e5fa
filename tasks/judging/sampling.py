"""Grading a sample of production text, which may take a judge's calls."""

from collections.abc import Iterator

import pyarrow as pa

from ...lib.checks.grader import Grader
from ...lib.monitoring.samples import Draw, graded_sample, usable_checks
from ...schemas.monitoring import GradedSample
from ...schemas.suite import Suite
from ...store.relations import Relation
from ...store.store import Store
from ...store.workspace import Workspace
from .asking import ask


def grade_sample(store: Store, suite: Suite, draw: Draw) -> GradedSample:
    usable, left_out = usable_checks(store, suite)
    grader = Grader(usable)

    def grade(space: Workspace, outputs: Relation, cases: Relation) -> Iterator[pa.RecordBatch]:
        subjects = grader.read(space, outputs, cases)
        return grader.grades(subjects, ask=lambda judge, inputs: ask(space, judge, inputs, "sample"))

    return graded_sample(store, usable.name, grader.version, grade, draw).model_copy(update={"left_out": left_out})
