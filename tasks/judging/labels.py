"""Labelled examples, from a file and from the random samples that reviewers have labelled."""

from typing import Annotated, Any

import pyarrow as pa
from pydantic import BaseModel, BeforeValidator

from ...lib.checks.subjects import layout_parameters, steps_in
from ...lib.display.wording import count, some
from ...lib.judges.judge import Judge, judge_sql
from ...lib.judges.verdicts import inputs_for, reviewers_labels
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
from ...schemas.judges import Label
from ...schemas.layout import OutputLayout
from ...schemas.tables.judges import JUDGE_INPUTS, JUDGE_REPLIES, REVIEW_ITEMS
from ...schemas.tables.table import TEXT, TEXTS
from ...schemas.values import Text, as_output
from ...store.relations import Relation, new_name, new_table, new_view, over, stored_rows
from ...store.workspace import Workspace

_STAGED = pa.schema(
    [(name, TEXT) for name in ("case_id", "question", "answer", "label", "labelled_by", "messages", "rubric")]
    + [("context", JUDGE_INPUTS.arrow_schema.field("sources").type), ("citations", TEXTS), ("answers", TEXTS)]
)
_NEEDS = {
    "context": "'context'",
    "cited": "'citations' that name a passage of 'context'",
    "references": "'answers'",
    "case": "'rubric'",
    "transcript": "'messages' that can be read as a transcript",
}

TypedLabel = Annotated[Label, BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)]


class _Example(BaseModel):
    """Other columns are left alone. A mistyped one cannot go unnoticed, since the rubric then lacks its sources."""

    id: Filled
    question: Text
    context: list[Passage] = []
    answer: Filled
    citations: list[Text] = []
    answers: list[Text] = []
    rubric: Filled | None = None
    label: TypedLabel
    labelled_by: Filled


def labelled_examples(
    space: Workspace, judge: Judge, layout: OutputLayout, labels: str | None, labelled_by: str | None, reviews: bool
) -> tuple[Relation, list[str]]:
    """A judge's inputs, each once, with `label` and `labellers`; and notes on them."""
    sources = []
    if labels:
        with fetched(labels) as file:
            sources.append(_from_file(space, judge, layout, file, labelled_by))
    if reviews:
        sources.append(_from_reviews(space, judge))
    given = new_view(space, "given", " UNION ALL BY NAME ".join(f"FROM {source}" for source in sources))
    contested = (
        f"SELECT list(case_id ORDER BY case_id) FROM {given} GROUP BY input_hash HAVING count(DISTINCT label) > 1"
    )
    if ids := space.value(f"{contested} ORDER BY 1"):
        raise InputError(f"The examples {some(ids)} are the same answer with different labels; keep the right one")
    # One verdict that is counted many times would narrow the intervals for nothing.
    examples = new_table(space, "examples", f"SELECT DISTINCT ON (input_hash) * FROM {given} ORDER BY case_id")
    repeats = space.value(f"SELECT count(*) - count(DISTINCT input_hash) FROM {given}")
    return examples, [f"Left out {count(repeats, 'example')} equal to another."] if repeats else []


def _from_file(
    space: Workspace, judge: Judge, layout: OutputLayout, file: LocalFile, labelled_by: str | None
) -> Relation:
    rows = converted(file, read_rows(file), lambda row: _example(row, labelled_by))
    if not stage(space, staged := new_name("labelled"), _STAGED, rows):
        raise InputError(f"{file.name} has no examples")
    refuse_duplicates(space, staged, file)
    labelled = _with_steps(space, staged) if judge.rubric.sources == "transcript" else staged
    answers = new_table(space, "answers", over(judge_sql("examples"), labelled=labelled), **layout_parameters(layout))
    inputs = inputs_for(space, judge, answers)
    joined = f"{inputs} JOIN {staged} USING (case_id)"
    if place := space.value(f"SELECT place FROM {joined} WHERE len(sources) = 0 ORDER BY length(place), place"):
        raise InputError(f"{file.name}, {place}: the check's rubric needs {_NEEDS[judge.rubric.sources]}")
    return new_table(space, "from_file", f"SELECT {inputs}.*, label, [labelled_by] AS labellers FROM {joined}")


def _with_steps(space: Workspace, staged: Relation) -> Relation:
    """The examples with their transcripts as `context`, read as those of a run are."""
    sources = "if(why_unread IS NULL, steps_as_sources(transcript), [])"
    return new_table(
        space,
        "with_steps",
        f"SELECT {staged}.* REPLACE ({sources} AS context) FROM {staged} JOIN {steps_in(space, staged)} USING (case_id)",
    )


def _example(given: dict[str, Any], labelled_by: str | None) -> dict[str, Any]:
    row = {field: value for field, value in given.items() if value is not None}
    for field in row.keys() & _Example.model_fields.keys():
        refuse_formatted(field, row[field])
    if not row.setdefault("labelled_by", labelled_by):
        raise ValueError("labelled_by: is missing; say who made the label, here or with --labelled-by")
    for field in row.keys() & {"context", "citations", "answers"}:
        row[field] = items_in(field, row[field])
    passages = enumerate(row.get("context", []), 1)
    row["context"] = [{"id": str(n), "text": each} if isinstance(each, str) else each for n, each in passages]
    example = _Example.model_validate(row)
    example.model_dump_json()  # refuses half a surrogate pair
    case_id = example.id.strip() if isinstance(given, Cells) else example.id
    return example.model_dump(exclude={"id"}) | {
        "case_id": case_id,
        "labelled_by": example.labelled_by.strip(),
        "messages": storable(as_output(row.get("messages", []))),
    }


def _from_reviews(space: Workspace, judge: Judge) -> Relation:
    """Only the random sample: the uncertain cases and the regressions were picked for what the judge said."""
    labels, items = reviewers_labels(space, judge.rubric_version), stored_rows(space, REVIEW_ITEMS)
    # A recording goes by ids that a review does not have, so it counts only where it has judged the run.
    replies = stored_rows(space, JUDGE_REPLIES, judge_version=judge.version)
    sampled = f"""
        SELECT DISTINCT ON (input_hash) check_name, item AS case_id, trial, input_hash, question, answer, sources, label,
               reviewers AS labellers
        FROM {items} SEMI JOIN (FROM {labels.every} WHERE in_sample) USING (item) JOIN {labels.agreed} USING (input_hash)
        WHERE len(sources) > 0 AND (NOT {judge.is_recorded} OR input_hash IN (SELECT input_hash FROM {replies}))
        ORDER BY item
    """
    reviewed = new_table(space, "reviewed", sampled)
    if not space.value(f"SELECT count(*) FROM {reviewed}"):
        raise InputError("No label of a random sample has been imported for this rubric; see `passline review export`")
    return reviewed
