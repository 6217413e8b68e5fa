"""Grades of production text. Their reasons can quote it, so they live and expire with it."""

from .runs import GRADES
from .table import TEXT, TIME, Column, Table
from .traffic import EVENT_ID, PRIVATE_PARTITIONS, PRIVATE_PREFIX

TRAFFIC_GRADES = Table(
    f"{PRIVATE_PREFIX}grades",
    PRIVATE_PARTITIONS,
    (
        EVENT_ID,
        Column("grader_version", TEXT, "A hash of the checks that were used."),
        Column("graded_at", TIME, "When. The newest grade of an event, grader version and check counts."),
        *(column for column in GRADES.columns if column.name in ("check_name", "outcome", "score", "reason", "cause")),
    ),
    key=("id", "grader_version", "check_name"),
    rules=GRADES.rules,
)
