"""A suite's `redact` setting over time, for readers that have the store and not the suite file."""

from .table import ONE_ROW, TEXT, TIME, Column, Table

REDACTIONS = Table(
    "redactions",
    ("suite",),
    (
        Column("since", TIME, "When a run was first graded under it."),
        Column("settings", TEXT, "The setting as JSON. NULL where it was turned off.", nullable=True),
    ),
    key=ONE_ROW,
)
