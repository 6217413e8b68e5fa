"""The tables of judges: what they were asked, what they replied, and how far they can be trusted."""

from dataclasses import replace
from typing import Literal

import pyarrow as pa

from ..judge_results import PairResult
from ..judges import AnyLabel, AnyVerdict
from .datasets import CASE_ID
from .runs import OUTPUTS, TRIAL
from .table import FLAG, INTEGER, ONE_ROW, TEXT, TEXTS, TIME, Column, Table

_CHECK = Column("check_name", TEXT, "The judge check's name.")
_INPUT_HASH = Column("input_hash", TEXT, "A hash of the question, answer and sources. Replies are reused by it.")
_INPUT = (
    _CHECK,
    CASE_ID,
    TRIAL,
    _INPUT_HASH,
    Column("question", TEXT, "The question, or the conversation."),
    Column("answer", TEXT, "The answer to be judged. For a preference, empty where the output has none."),
    Column("sources", pa.list_(pa.struct([("id", TEXT), ("text", TEXT)])), "What it is held against."),
)

JUDGE_INPUTS = Table(
    "judge_inputs",
    ("suite", "run_id", "dataset_version", "grader_version"),
    _INPUT,
    key=("check_name", "case_id", "trial"),
)

OF_REVIEWS = "calibration-of-reviews"
"""How `asked_for` starts for the replies about reviewed answers. They may quote a case, so erasure must be able to find them."""

_NOT_OF_A_REPLY = "case_id", "trial", "input_hash", "reused_from", "reused_cost"

JUDGE_REPLIES = Table(
    "judge_replies",
    ("judge_version",),
    (
        _INPUT_HASH,
        Column("asked_for", TEXT, "The run or calibration that made the call."),
        Column("stored_at", TIME, "When. An input's first reply whose status is ok is the one that counts."),
        *(column for column in OUTPUTS.columns if column.name not in _NOT_OF_A_REPLY),
    ),
    # No key: two processes may have made the same call.
    rules=OUTPUTS.rules,
)


# A judge's calls, until they are gathered into one file of replies.
UNFINISHED_REPLIES = replace(OUTPUTS, prefix="unfinished/judge_replies", partitions=("judge_version", "asked_for"))


_PICKED = "baseline, candidate, tie, uncertain, unreadable or failed; NULL if the judge was not asked."

PREFERENCES = Table(
    "preferences",
    ("suite", "comparison_id"),
    (
        _CHECK,
        CASE_ID,
        TRIAL,
        Column("baseline_trial", INTEGER, "The baseline's trial that it was held against.", nullable=True),
        Column("result", TEXT, "How the candidate's answer fared.", one_of=PairResult),
        Column("baseline_first", TEXT, f"The judge's choice with that answer first: {_PICKED}", nullable=True),
        Column("candidate_first", TEXT, "Its choice in the other order.", nullable=True),
        Column("reason", TEXT, "Why."),
        Column("input_hashes", TEXTS, "Those of the two rows of judge_replies, in that order.", nullable=True),
    ),
    key=("check_name", "case_id", "trial"),
)

CALIBRATIONS = Table(
    "calibrations",
    ("judge_version",),
    (
        Column("calibration_id", TEXT, "A hash of the judge's version, the labels and the verdicts."),
        Column("created_at", TIME, "When it was made. A judge version's newest one counts."),
        _CHECK,
        Column("admitted", FLAG, "Whether it met the check's `require` as that stood."),
        Column("examples", INTEGER, "How many labelled examples it rests on.", at_least=1),
        Column("labelled_by", TEXTS, "Who made the labels."),
        Column("model_labelled", FLAG, "Whether a model made any of them."),
        Column("record", TEXT, "All that was found, as JSON."),
    ),
    key=ONE_ROW,
)

REVIEW_ITEMS = Table(
    "review_items",
    ("review_id",),
    (
        Column("item", TEXT, "The row's id in the exported file."),
        Column("suite", TEXT, "The suite's name."),
        Column("run_id", TEXT, "The run that gave the answer."),
        *_INPUT,
        Column("rubric_version", TEXT, "A hash of the rubric."),
        Column("verdict", TEXT, "What the judge made of the answer.", one_of=AnyVerdict),
        Column("reason", TEXT, "Why.", nullable=True),
        Column(
            "picked_as", TEXT, "Why it was exported.", one_of=Literal["undecided", "regression", "sample", "synthetic"]
        ),
        Column("in_sample", FLAG, "Whether the random draw took it, whatever else it was picked for."),
        Column("rubric_sources", TEXT, "The rubric's `sources`.", nullable=True),
        Column("is_pair", FLAG, "Whether the first source is a second answer to choose from.", nullable=True),
        Column("synthetic", TEXT, "How the answer was corrupted, if it was.", nullable=True),
        Column("instructions", TEXT, "The rubric's text.", nullable=True),
    ),
    key=("item",),
)

REVIEWS = Table(
    "reviews",
    ("rubric_version",),
    (
        Column("import_id", TEXT, "A hash of the labels that were imported together."),
        Column("imported_at", TIME, "When. A reviewer's newest label for an input counts."),
        Column("review_id", TEXT, "The export that the item is from."),
        Column("item", TEXT, "The row's id in the exported file."),
        Column("suite", TEXT, "The suite's name."),
        _CHECK,
        CASE_ID,
        _INPUT_HASH,
        Column("verdict", TEXT, "What the judge made of the answer.", one_of=AnyVerdict),
        Column("in_sample", FLAG, "Whether it was drawn at random, and so may feed a calibration."),
        Column("reviewer", TEXT, "Who gave the label."),
        Column("label", TEXT, "The reviewer's label.", one_of=AnyLabel),
        Column("note", TEXT, "The reviewer's note.", nullable=True),
    ),
    key=("item", "reviewer"),
)
