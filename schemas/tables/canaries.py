"""Canary plans, and every look at one."""

from ..canaries import Decision
from ..values import Verdict
from .table import FLAG, INTEGER, NUMBER, ONE_ROW, TEXT, TIME, Column, Rule, Table

CANARY_PLANS = Table(
    "canary_plans",
    ("plan",),
    (
        Column("registered_at", TIME, "When the plan was first used."),
        Column("registered_late", FLAG, "Whether that was after its window began."),
        Column("control", TEXT, "The app version in use before."),
        Column("canary", TEXT, "The app version on trial."),
        Column("rollback_to", TEXT, "The app version to go back to."),
        Column("window_start", TIME, "The first moment observed."),
        Column("window_end", TIME, "The first moment no longer observed."),
        Column("terms", TEXT, "The whole plan, as JSON."),
    ),
    key=ONE_ROW,
    rules=(Rule("the window ends after it starts", lambda pc: pc.field("window_start") < pc.field("window_end")),),
)

CANARY_GATES = Table(
    "canary_gates",
    ("plan",),
    (
        Column("checked_at", TIME, "When the look was taken."),
        Column("decision", TEXT, "The look's decision.", one_of=Decision),
        Column("control_events", INTEGER, "The control's events in the window so far.", at_least=0),
        Column("canary_events", INTEGER, "The canary's events in the window so far.", at_least=0),
        Column("gate", TEXT, "A stop condition, or a demand on the evidence."),
        Column("verdict", TEXT, "The gate's verdict.", one_of=Verdict),
        Column("reason", TEXT, "Why."),
        Column("control_value", NUMBER, "The control's figure.", nullable=True),
        Column("canary_value", NUMBER, "The canary's raw figure.", nullable=True),
        Column("adjusted_value", NUMBER, "The canary's figure, weighted to the control's mix.", nullable=True),
    ),
    key=("gate",),
)

CANARY_ROLLBACKS = Table(
    "canary_rollbacks",
    ("plan",),
    (
        Column("decided_at", TIME, "When the canary was first rolled back."),
        Column("reason", TEXT, "The gates that failed then."),
    ),
    key=ONE_ROW,
)

CANARY_EVENTS = Table(
    "canary_events",
    ("plan",),
    (
        Column("decision", TEXT, "The decision that Prefect was told of.", one_of=Decision),
        Column("emitted_at", TIME, "When."),
    ),
    key=ONE_ROW,
)
