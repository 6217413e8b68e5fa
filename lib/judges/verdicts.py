"""A judge's inputs, replies and verdicts in a workspace, which must have the macros of `define_matching`."""

from ...schemas.tables.judges import JUDGE_REPLIES, REVIEWS
from ...store.workspace import Workspace
from .judge import Judge, judge_sql


def make_inputs(space: Workspace, judge: Judge, system: str = "") -> None:
    """Make `judge_inputs` from `to_judge`. `system` is the one that gave the answers."""
    space.run(
        judge_sql("inputs"),
        check_name=judge.check.name,
        sources=judge.rubric.sources,
        is_recorded=judge.is_recorded,
        system=system,
    )


def make_verdicts(space: Workspace, judge_version: str) -> None:
    """Make `judge_verdicts` for `judge_inputs`, from the stored replies."""
    space.attach("judge_replies", JUDGE_REPLIES, judge_version=judge_version)
    space.run(judge_sql("verdicts"))


def attach_labels(space: Workspace, rubric_version: str) -> None:
    """Make `latest_labels`, a row for each input and reviewer, and `agreed_labels`, for inputs on which all agree."""
    space.attach("reviews", REVIEWS, rubric_version=rubric_version)
    space.run("""
        CREATE OR REPLACE TEMP TABLE latest_labels AS
        FROM reviews QUALIFY row_number() OVER (PARTITION BY input_hash, lower(reviewer) ORDER BY imported_at DESC) = 1;
        CREATE OR REPLACE TEMP TABLE agreed_labels AS
        SELECT input_hash, min(label) AS label, list(reviewer ORDER BY reviewer) AS reviewers, list(import_id) AS import_ids
        FROM latest_labels GROUP BY input_hash HAVING count(DISTINCT label) = 1
    """)


def make_settled(space: Workspace, rubric_version: str) -> None:
    """Make `judge_settled`: the labels that stand in where the judge replied and did not decide."""
    attach_labels(space, rubric_version)
    space.run("""
        CREATE OR REPLACE TEMP TABLE judge_settled AS
        FROM agreed_labels SEMI JOIN (FROM judge_verdicts WHERE verdict IN ('uncertain', 'unreadable')) USING (input_hash)
    """)
