"""What `test-grader` returns."""

from typing import Literal

from .values import Result, Verdict

CorruptionKind = Literal[
    "changed_value", "bool_for_int", "missing_field", "extra_field", "invented_citation", "repeated_citation",
    "flipped_abstention", "dropped_fact", "added_forbidden_claim", "non_object", "lost_retrieval", "leaked_document",
    "dropped_call", "repeated_call", "changed_argument", "forbidden_call",
    "changed_number", "changed_option", "hedged_answer",
]  # fmt: skip


class MissedOutput(Result):
    case_id: str
    original: str
    corrupted: str


class CorruptionResult(Result):
    """One kind of corruption at one place, over all the outputs that it applies to."""

    kind: CorruptionKind
    path: str
    tried: int = 0
    caught: int = 0
    caught_by: list[str] = []
    missed: list[MissedOutput] = []
    """The first few that no check failed. Held-out cases are counted but never listed."""


class WrongExample(Result):
    place: str
    """Where it is in the suite file, such as `examples.must_pass[0]`."""
    case_id: str
    reason: str


class GraderAudit(Result):
    format: Literal[1] = 1
    verdict: Verdict
    """`inconclusive` where nothing is wrong, but there was no passing output to corrupt."""
    suite: str
    run_id: str
    dataset_version: str
    grader_version: str
    cases: int
    """The selected cases that the run has an output for."""
    passing: int
    corrupted: int
    """How many of the passing cases had an output corrupted."""
    uncaught: int
    corruptions: list[CorruptionResult]
    examples: int
    wrong_examples: list[WrongExample]
