"""Which part of a system each check looks at, and so where a case broke."""

from collections.abc import Iterable
from typing import NamedTuple

from ...schemas.checks import CALL_CHECK


class Stage(NamedTuple):
    name: str
    fault: str
    types: tuple[str, ...]


# In the order of cause and effect: an answer drawn from the wrong documents is the fault of retrieval.
STAGES = (
    Stage("Call", "no output came", (CALL_CHECK,)),
    Stage("Format", "the output has the wrong shape", ("structure", "json_schema")),
    Stage("Access", "a document outside the asker's scope was used", ("access",)),
    Stage(
        "Retrieval",
        "the right documents were not found",
        ("recall", "precision", "reciprocal_rank", "average_precision", "ndcg"),
    ),
    Stage("Behaviour", "answered, abstained, asked back or escalated when it should not", ("abstention", "behavior")),
    Stage("Answer", "the answer itself is wrong", ()),
)


def group_checks(checks: Iterable[dict[str, str]]) -> dict[Stage, list[str]]:
    """The names of a grader's checks by stage, without the stages that have none."""
    groups: dict[Stage, list[str]] = {stage: [] for stage in STAGES}
    for check in ({"name": CALL_CHECK, "type": CALL_CHECK}, *checks):
        groups[next((stage for stage in STAGES if check["type"] in stage.types), STAGES[-1])].append(check["name"])
    return {stage: names for stage, names in groups.items() if names}
