"""The table of rankings."""

from .table import FLAG, INTEGER, NUMBER, TEXT, TEXTS, TIME, Column, Table

RANKINGS = Table(
    "rankings",
    ("suite", "ranking_id"),
    (
        Column("created_at", TIME, "When the runs were ranked."),
        Column("place", INTEGER, "1 for the best.", at_least=1),
        Column("name", TEXT, "The system, with the values that were varied."),
        Column("run_id", TEXT, "Its run."),
        Column("passed", INTEGER, "How many cases it passed.", at_least=0),
        Column("total", INTEGER, "How many it was asked.", at_least=1),
        Column("critical_failures", INTEGER, "Cases in which something critical does not pass.", at_least=0),
        Column("cost", NUMBER, "Of all its answers, reused ones included. NULL if unknown.", nullable=True, at_least=0),
        Column("tied_with_best", FLAG, "Whether its pass rate and scores cannot be told from the best's."),
        Column("beaten_by", TEXTS, "The runs that beat it on both quality and cost."),
        Column("is_cheapest", FLAG, "Whether it is the cheapest that is as good as the best."),
    ),
    key=("run_id",),
)
