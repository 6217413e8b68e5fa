"""The record of which run is a suite's baseline, and of which run answered a release."""

from ..values import Verdict
from .table import FLAG, INTEGER, ONE_ROW, TEXT, TIME, Column, Table

PROMOTIONS = Table(
    "promotions",
    ("suite",),
    (
        Column("number", INTEGER, "Its place in the suite's history, from 1. The highest is in force.", at_least=1),
        Column("run_id", TEXT, "The run that became the baseline."),
        Column("previous_run_id", TEXT, "The baseline until then.", nullable=True),
        Column("promoted_at", TIME, "When."),
        Column("promoted_by", TEXT, "Who did it."),
        Column("reason", TEXT, "Why, in their words.", nullable=True),
        Column("verdict", TEXT, "The run's verdict at the time, if it had one.", nullable=True, one_of=Verdict),
        Column("forced", FLAG, "Whether --force overrode a refusal."),
        Column("went_back", FLAG, "Whether it undid the promotion before it, with --back."),
    ),
    key=ONE_ROW,
)

RELEASES = Table(
    "releases",
    ("suite", "release_id"),
    (
        Column("run_id", TEXT, "The run that answers this release."),
        Column("announced_at", TIME, "When a worker took it up."),
    ),
    key=ONE_ROW,
)
