"""One small row a grading, so that a year's trend is read without a year's grades."""

import pyarrow as pa

from .runs import GRADINGS, RUNS
from .table import INTEGER, NUMBER, ONE_ROW, TEXT, TEXTS, TIME, Column, Rule, Table

_OF_THE_RUN = ("system", "started_at", "app_version", "prompt_version", "model", "index_version", "partial", "trials")
_CHECK = pa.struct([("check_name", TEXT), ("passed", INTEGER), ("total", INTEGER), ("mean", NUMBER)])

SCORES = Table(
    "scores",
    GRADINGS.partitions,
    (
        *(column for column in RUNS.columns if column.name in _OF_THE_RUN),
        Column("scored_at", TIME, "When these figures were first worked out."),
        Column("cases", INTEGER, "How many cases were graded.", at_least=1),
        Column("passed", INTEGER, "How many of them passed.", at_least=0),
        Column("failed", INTEGER, "How many failed.", at_least=0),
        Column("undecided", INTEGER, "How many the grader could not decide.", at_least=0),
        Column("calls", INTEGER, "Cases times trials.", at_least=0),
        Column("errors", INTEGER, "Calls whose status is not ok, timeouts included.", at_least=0),
        Column("timeouts", INTEGER, "Calls that timed out.", at_least=0),
        Column("retried", INTEGER, "Calls that took more than one attempt.", at_least=0),
        Column("latency_p50_ms", NUMBER, "The median latency. NULL if that of any answer is unknown.", nullable=True),
        Column("latency_p95_ms", NUMBER, "The 95th percentile of latency.", nullable=True),
        Column("latency_p99_ms", NUMBER, "The 99th percentile of latency.", nullable=True),
        Column("input_tokens", INTEGER, "All input tokens. NULL if those of any answer are unknown.", nullable=True),
        Column("output_tokens", INTEGER, "All output tokens, likewise.", nullable=True),
        Column("cost", NUMBER, "The cost of the run. NULL if that of any answer is unknown.", nullable=True),
        Column("cost_per_completed_task", NUMBER, "The cost over the calls of the cases that passed.", nullable=True),
        Column("checks", pa.list_(_CHECK), "Each check's totals."),
        Column("score_checks", TEXTS, "The checks that gave scores and no verdict.", nullable=True),
        Column("prompt_hash", TEXT, "A hash of the prompt's text, whatever its version is called.", nullable=True),
        Column(
            "first_token_p50_ms", NUMBER, "The median time to the first token. NULL unless streamed.", nullable=True
        ),
        Column("first_token_p95_ms", NUMBER, "Its 95th percentile.", nullable=True),
        *(column for column in RUNS.columns if column.name == "reused"),
    ),
    key=ONE_ROW,
    rules=(
        Rule(
            "each case has one outcome",
            lambda pc: pc.field("passed") + pc.field("failed") + pc.field("undecided") == pc.field("cases"),
        ),
    ),
)
