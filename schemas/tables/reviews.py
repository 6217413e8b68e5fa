"""What reviewers made of a run's results."""

from ..reviews import Finding
from .datasets import CASE_ID
from .table import ONE_ROW, TEXT, TIME, Column, Rule, Table

CASE_REVIEWS = Table(
    "case_reviews",
    ("suite", "run_id"),
    (
        CASE_ID,
        Column("reviewer", TEXT, "Who looked at the case."),
        Column("reviewed_at", TIME, "When. A reviewer's newest review of a run's case counts."),
        Column("finding", TEXT, "Whether the result is right, or a label or a check is wrong.", one_of=Finding),
        Column("check_name", TEXT, "The check that is wrong.", nullable=True),
        Column("note", TEXT, "Why, in the reviewer's words.", nullable=True),
        Column("correction", TEXT, "The labels as they should be, as JSON; null takes one away.", nullable=True),
        Column("outcome", TEXT, "The case's outcome as the reviewer saw it."),
        Column("dataset_version", TEXT, "The labels that it was graded on."),
        Column("grader_version", TEXT, "The grader that graded it."),
        Column("content_hash", TEXT, "A hash of the whole case as the reviewer saw it."),
    ),
    key=ONE_ROW,
    rules=(
        Rule(
            "only a wrong label has a correction",
            lambda pc: pc.field("correction").is_null() | (pc.field("finding") == "wrong_label"),
        ),
    ),
)
