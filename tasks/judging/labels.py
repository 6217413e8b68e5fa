"""Labelled examples, from a file and from the random samples that reviewers have labelled."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

import pyarrow as pa
from pydantic import BaseModel

from ...lib.checks.subjects import layout_parameters, steps_in
from ...lib.display.wording import count, some
from ...lib.judges.judge import Judge, judge_sql
from ...lib.judges.verdicts import inputs_again, inputs_for
from ...lib.readers.cells import items_in
from ...lib.readers.files import LocalFile, fetched
from ...lib.readers.problems import converted
from ...lib.readers.rows import read_rows
from ...lib.readers.sheets import Cells
from ...lib.readers.staging import refuse_duplicates, stage
from ...lib.readers.workbooks import refuse_formatted
from ...lib.systems.replies import storable
from ...schemas.cases import Filled, Passage
from ...schemas.errors import InputError
from ...schemas.judge_results import ReplyForm
from ...schemas.judges import AS_TYPED, Label, PairLabel
from ...schemas.layout import OutputLayout
from ...schemas.tables.judges import JUDGE_INPUTS
from ...schemas.tables.table import TEXT, TEXTS
from ...schemas.values import Text, as_output
from ...store.relations import Relation, new_name, new_table, over
from ...store.workspace import Workspace
from .reviewed import reviewed_examples

_STAGED = pa.schema(
    [(name, TEXT) for name in ("case_id", "question", "answer", "label", "labelled_by", "messages")]
    + [(name, TEXT) for name in ("answer_b", "rubric", "synthetic")]
    + [("context", JUDGE_INPUTS.arrow_schema.field("sources").type), ("citations", TEXTS), ("answers", TEXTS)]
)
_NEEDS = {
    "context": "'context'",
    "cited": "'citations' that name a passage of 'context'",
    "references": "'answers'",
    "case": "'rubric'",
    "transcript": "'messages' that can be read as a transcript",
}


class _Labelled(BaseModel):
    """Other columns are left alone. A mistyped one cannot go unnoticed, since the rubric then lacks its sources."""

    id: Filled
    question: Text
    context: list[Passage] = []
    citations: list[Text] = []
    answers: list[Text] = []
    rubric: Filled | None = None
    labelled_by: Filled
    synthetic: Filled | None = None


class _Example(_Labelled):
    answer: Filled
    label: Annotated[Label, AS_TYPED]


class _Pair(_Labelled):
    answer_a: Filled
    answer_b: Filled
    label: Annotated[PairLabel, AS_TYPED]


@dataclass(frozen=True)
class Given:
    """Where a calibration's examples are."""

    file: str | None = None
    labelled_by: str | None = None
    reviews: bool = False
    import_id: str | None = None
    """That of a review's sheet, whose labels count even if the rubric has since been reworded."""


def labelled_examples(space: Workspace, judge: Judge, layout: OutputLayout, given: Given) -> tuple[Relation, list[str]]:
    """A judge's inputs, each once, with `label`, `labellers` and `synthetic`; and notes on them."""
    sources, notes = [], []
    if given.file:
        with fetched(given.file) as file:
            sources.append(_from_file(space, judge, layout, file, given.labelled_by))
    if given.reviews:
        reviewed, notes = reviewed_examples(space, judge, given.import_id)
        sources.append(reviewed)
    every = " UNION ALL BY NAME ".join(f"FROM {source}" for source in sources)
    keyed = "input_hash" if judge.is_recorded else "(question, spaced_tokens(answer), sources)"
    keyed += " AS sameness, label AS meaning"
    if judge.form.pairwise and not judge.is_recorded:
        # A pair is the same one in either order.
        keyed = """(question, list_sort([spaced_tokens(answer), spaced_tokens(sources[1].text)]), sources[2:]) AS sameness,
                   CASE label WHEN 'a' THEN spaced_tokens(answer)
                              WHEN 'b' THEN spaced_tokens(sources[1].text) ELSE [] END AS meaning"""
    rows = new_table(space, "given", f"SELECT *, {keyed} FROM ({every})")
    contested = (
        f"SELECT list(case_id ORDER BY case_id) FROM {rows} GROUP BY sameness HAVING count(DISTINCT meaning) > 1"
    )
    if ids := space.value(f"{contested} ORDER BY 1"):
        raise InputError(f"The examples {some(ids)} are the same answer with different labels; keep the right one")
    # One verdict that is counted many times would narrow the intervals for nothing.
    once = f"SELECT DISTINCT ON (sameness) * EXCLUDE (sameness, meaning) FROM {rows} ORDER BY synthetic IS NOT NULL, case_id"
    repeats = space.value(f"SELECT count(*) - count(DISTINCT sameness) FROM {rows}")
    notes += [f"Left out {count(repeats, 'example')} equal to another."] if repeats else []
    return new_table(space, "examples", once), notes


def _from_file(
    space: Workspace, judge: Judge, layout: OutputLayout, file: LocalFile, labelled_by: str | None
) -> Relation:
    rows = converted(file, read_rows(file), lambda row: _example(row, judge.form, labelled_by))
    if not stage(space, staged := new_name("labelled"), _STAGED, rows):
        raise InputError(f"{file.name} has no examples")
    refuse_duplicates(space, staged, file)
    labelled = _with_steps(space, staged) if judge.rubric.sources == "transcript" else staged
    answers = new_table(space, "answers", over(judge_sql("examples"), labelled=labelled), **layout_parameters(layout))
    inputs = inputs_for(space, judge, answers)
    lacking = f"SELECT place FROM {inputs} JOIN {staged} USING (case_id) WHERE len(sources) = 0"
    can_do_without = judge.form.pairwise and judge.rubric.sources == "context"
    if not can_do_without and (place := space.value(f"{lacking} ORDER BY length(place), place")):
        raise InputError(f"{file.name}, {place}: the check's rubric needs {_NEEDS[judge.rubric.sources]}")
    if judge.form.pairwise:
        second = "[{id: 'answer_b', text: answer_b}] || sources AS sources"
        pairs = f"(SELECT {inputs}.* REPLACE ({second}) FROM {inputs} JOIN {answers} USING (case_id))"
        inputs = inputs_again(space, judge, pairs)
    labelling = (
        f"SELECT {inputs}.*, label, [labelled_by] AS labellers, synthetic FROM {inputs} JOIN {staged} USING (case_id)"
    )
    return new_table(space, "from_file", labelling)


def _with_steps(space: Workspace, staged: Relation) -> Relation:
    """The examples with their transcripts as `context`, read as those of a run are."""
    sources = "if(why_unread IS NULL, steps_as_sources(transcript), [])"
    return new_table(
        space,
        "with_steps",
        f"SELECT {staged}.* REPLACE ({sources} AS context) FROM {staged} JOIN {steps_in(space, staged)} USING (case_id)",
    )


def _example(given: dict[str, Any], form: ReplyForm, labelled_by: str | None) -> dict[str, Any]:
    model = _Pair if form.pairwise else _Example
    row = {field: value for field, value in given.items() if value is not None}
    for field in row.keys() & model.model_fields.keys():
        refuse_formatted(field, row[field])
    if not row.setdefault("labelled_by", labelled_by):
        raise ValueError("labelled_by: is missing; say who made the label, here or with --labelled-by")
    for field in row.keys() & {"context", "citations", "answers"}:
        row[field] = items_in(field, row[field])
    passages = enumerate(row.get("context", []), 1)
    row["context"] = [{"id": str(n), "text": each} if isinstance(each, str) else each for n, each in passages]
    if "label" in row:
        row["label"] = _scored(row["label"], form)
    kind = str(row.get("synthetic", "")).strip().lower()
    row["synthetic"] = None if kind in ("", "false", "no", "0") else "other" if kind in ("true", "yes", "1") else kind
    example = model.model_validate(row)
    example.model_dump_json()  # refuses half a surrogate pair
    fields = example.model_dump()
    if form.pairwise and fields["answer_a"] == fields["answer_b"]:
        raise ValueError("answer_b: is the same as answer_a, and a run asks no judge about such a pair")
    if form.pairwise:
        fields["answer"] = fields["answer_a"]
    return fields | {
        "case_id": example.id.strip() if isinstance(given, Cells) else example.id,
        "labelled_by": example.labelled_by.strip(),
        "messages": storable(as_output(row.get("messages", []))),
    }


def _scored(label: Any, form: ReplyForm) -> Any:
    """A score on the check's scale stands for the label that `min` gives it."""
    if not form.scale or form.min is None or not re.fullmatch(r"\s*-?\d+(?:\.\d+)?\s*", str(label)):
        return label
    if not form.scale[0] <= float(label) <= form.scale[1]:
        raise ValueError(f"label: {label} is not on the check's scale, {form.scale[0]} to {form.scale[1]}")
    return "supported" if float(label) >= form.min else "unsupported"
