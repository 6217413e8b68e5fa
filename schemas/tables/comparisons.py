"""The tables of comparisons."""

from typing import Literal

from ..results import ChangeKind
from ..values import Status, Verdict
from .datasets import CASE_ID
from .runs import TRIAL
from .table import FLAG, INTEGER, NUMBER, ONE_ROW, TEXT, TEXTS, TIME, Column, Rule, Table

_COMPARISON = ("suite", "comparison_id")
_CaseOutcome = Literal["pass", "fail", "undecided"]

COMPARISONS = Table(
    "comparisons",
    _COMPARISON,
    (
        Column("created_at", TIME, "When the runs were first compared in this way."),
        Column("verdict", TEXT, "Whether the candidate may ship.", one_of=Verdict),
        Column("candidate_run_id", TEXT, "The run that was judged."),
        Column("baseline_run_id", TEXT, "The run that it was compared with.", nullable=True),
        Column("dataset_version", TEXT, "The labels that both were graded on."),
        Column("grader_version", TEXT, "The grader that graded both."),
        Column("cases", INTEGER, "The candidate's cases.", at_least=0),
        Column("passed", INTEGER, "How many of them passed.", at_least=0),
        Column("regressions", INTEGER, "Cases that regressed.", at_least=0),
        Column("fixes", INTEGER, "Cases that failed before and pass now.", at_least=0),
        Column("report", TEXT, "The key of the HTML report in the store."),
        Column("partial", FLAG, "Whether the candidate's run left cases out.", nullable=True),
        Column("accepted_reason", TEXT, "Why the suite's losses were accepted, with --accept-changes.", nullable=True),
        Column("accepted_by", TEXT, "Who accepted them.", nullable=True),
    ),
    key=ONE_ROW,
    rules=(Rule("no more cases pass than there are", lambda pc: pc.field("passed") <= pc.field("cases")),),
)

CHANGES = Table(
    "changes",
    _COMPARISON,
    (
        CASE_ID,
        Column("change", TEXT, "How the case changed.", one_of=ChangeKind),
        Column("checks", TEXTS, "The checks that changed."),
        Column("category", TEXT, "The case's category.", nullable=True),
        Column("baseline_outcome", TEXT, "NULL where the baseline lacks it.", nullable=True, one_of=_CaseOutcome),
        Column("candidate_outcome", TEXT, "The case's outcome on the candidate.", one_of=_CaseOutcome),
    ),
    key=("case_id",),
)

GATES = Table(
    "gates",
    _COMPARISON,
    (
        Column("name", TEXT, "The gate."),
        Column("verdict", TEXT, "What it decided.", one_of=Verdict),
        Column("reason", TEXT, "Why."),
    ),
    key=("name",),
)

CONFIRMATIONS = Table(
    "confirmations",
    _COMPARISON,
    (
        Column("side", TEXT, "Which system was asked again.", one_of=Literal["baseline", "candidate"]),
        CASE_ID,
        TRIAL,
        Column("outcome", TEXT, "The trial's outcome.", one_of=_CaseOutcome),
        Column("status", TEXT, "How the call ended.", one_of=Status),
        Column("output", TEXT, "The output as it came.", nullable=True),
        Column("latency_ms", NUMBER, "Time in attempts.", nullable=True, at_least=0),
        Column("cost", NUMBER, "The cost of all attempts. NULL when unknown.", nullable=True, at_least=0),
    ),
    key=("side", "case_id", "trial"),
)

HISTORY = Table(
    "history", _COMPARISON, (Column("run_id", TEXT, "A run that counted as the baseline's trials."),), key=("run_id",)
)
