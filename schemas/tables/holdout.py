"""The record of how the held-out split has been used."""

from .datasets import CASE_ID
from .table import ONE_ROW, TEXT, TIME, Column, Table

HOLDOUT_USES = Table(
    "holdout_uses",
    ("suite", "run_id"),
    (Column("used_at", TIME, "When the run was started."), Column("used_by", TEXT, "Who started it.")),
    key=ONE_ROW,
)

HOLDOUT_REVEALS = Table(
    "holdout_reveals",
    ("suite",),
    (
        CASE_ID,
        Column("revealed_at", TIME, "When the case was shown."),
        Column("revealed_by", TEXT, "Who asked to see it."),
    ),
    key=("case_id",),
)
