"""Labelled examples from the random samples that reviewers have labelled."""

from typing import get_args

from ...lib.display.wording import count
from ...lib.judges.judge import Judge
from ...lib.judges.verdicts import inputs_again, reviewers_labels
from ...schemas.errors import InputError
from ...schemas.judges import Label, PairLabel
from ...schemas.tables.judges import JUDGE_REPLIES, REVIEW_ITEMS, REVIEWS
from ...store.relations import Relation, new_table, stored_rows
from ...store.workspace import Workspace


def reviewed_examples(space: Workspace, judge: Judge, import_id: str | None) -> tuple[Relation, list[str]]:
    """Only the random sample: the uncertain cases and the regressions were picked for what the judge said."""
    labels, items = reviewers_labels(space, judge.rubric_version), stored_rows(space, REVIEW_ITEMS)
    # A recording goes by ids that a review does not have, so it counts only where it has judged the answer in a run.
    replies = stored_rows(space, JUDGE_REPLIES, judge_version=judge.version)
    is_recorded = f"NOT {judge.form.pairwise} AND input_hash IN (SELECT input_hash FROM {replies})"
    sampled = f"""
        SELECT DISTINCT ON (input_hash) check_name, item AS case_id, trial, input_hash, question, answer, sources, label,
               reviewers AS labellers, synthetic
        FROM {items} SEMI JOIN (FROM {labels.every} WHERE in_sample) USING (item) JOIN {labels.agreed} USING (input_hash)
        WHERE len(sources) > 0 AND (NOT {judge.is_recorded} OR ({is_recorded}))
        ORDER BY synthetic IS NOT NULL, item
    """
    reviewed = new_table(space, "reviewed", sampled)
    notes = []
    if import_id and not judge.is_recorded:
        carried = space.value(
            f"INSERT INTO {reviewed} BY NAME FROM {_under_another_rubric(space, judge, items, import_id)}"
        )
        notes = [
            f"{count(carried, 'label')} were given under another rubric or min. They hold only if it meant the same."
        ] * bool(carried)
    if not space.value(f"SELECT count(*) FROM {reviewed}"):
        raise InputError(
            f"No label of a random sample has been imported for the check '{judge.check.name}' with this kind of rubric; "
            "see --check, or `passline review export`"
        )
    return reviewed, notes


def _under_another_rubric(space: Workspace, judge: Judge, items: Relation, import_id: str) -> Relation:
    """This check's labels under the rubric that a sheet was for, so that rewording it or moving `min` takes no new labelling."""
    reviews = stored_rows(space, REVIEWS)
    labelled = new_table(
        space,
        "labelled",
        f"""
        WITH agreed AS (
            SELECT item, min(label) AS label, list(DISTINCT reviewer) AS labellers
            FROM (FROM {reviews} QUALIFY row_number() OVER (PARTITION BY item, lower(reviewer) ORDER BY imported_at DESC) = 1)
            WHERE in_sample AND list_contains($labels, label) AND item IN (
                SELECT item FROM {items} WHERE rubric_version IN (
                    SELECT rubric_version FROM {items} SEMI JOIN (FROM {reviews} WHERE import_id = $import_id) USING (item)
                )
            )
            GROUP BY item HAVING count(DISTINCT label) = 1
        )
        SELECT item AS case_id, trial, question, answer, label, labellers, synthetic,
               -- With no source, the rubric itself stands in that place.
               if($sources = 'none', sources[:$pairwise::INT] || [{{id: 'rubric', text: $instructions}}], sources) AS sources
        FROM {items} JOIN agreed USING (item)
        WHERE check_name = $check AND rubric_version <> $rubric_version AND rubric_sources = $sources AND len(sources) > 0
        """,
        import_id=import_id,
        labels=list(get_args(PairLabel if judge.form.pairwise else Label)),
        sources=judge.rubric.sources,
        pairwise=judge.form.pairwise,
        instructions=judge.rubric.instructions,
        check=judge.check.name,
        rubric_version=judge.rubric_version,
    )
    inputs = inputs_again(space, judge, labelled)
    return f"(SELECT {inputs}.*, label, labellers, synthetic FROM {inputs} JOIN {labelled} USING (case_id))"
