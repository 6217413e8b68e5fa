"""Choosing judged answers for a second look."""

from collections import Counter

import pyarrow as pa

from ...lib.judges.verdicts import judged
from ...lib.matching.macros import define_matching
from ...schemas.errors import InputError
from ...schemas.judges import ReviewExport
from ...schemas.results import Comparison
from ...schemas.tables.comparisons import CHANGES, COMPARISONS
from ...schemas.tables.datasets import CASES
from ...schemas.tables.judges import JUDGE_INPUTS, REVIEW_ITEMS
from ...store.comparisons import find_comparison, read_comparison
from ...store.holdout import may_show_sql, record_reveal
from ...store.relations import new_table, new_view, over, stored_rows
from ...store.runs import load_finished
from ...store.store import Store
from ...store.workspace import Workspace

# The draw runs over every answer, and ends where it has taken enough that were picked for no other reason.
# Undecided answers and regressions that it takes on the way belong to the sample, or it would flatter the judge.
_PICK = """
    WITH ruled AS (
        SELECT judge_inputs.*, verdict, reason, split, md5(concat($seed::BIGINT, ' ', input_hash)) AS draw,
               CASE
                   WHEN verdict IN ('uncertain', 'unreadable') AND judge_settled.label IS NULL THEN 'undecided'
                   WHEN verdict = 'unsupported' AND case_id IN (SELECT case_id FROM changes WHERE change = 'regression')
                       THEN 'regression'
                   ELSE 'sample'
               END AS picked_as
        FROM judge_inputs JOIN judge_verdicts USING (input_hash) JOIN (SELECT case_id, split FROM cases) USING (case_id)
        LEFT JOIN judge_settled USING (input_hash)
        WHERE verdict <> 'failed' AND {may_show}
        QUALIFY row_number() OVER (PARTITION BY input_hash ORDER BY picked_as, case_id, trial) = 1
    ),
    drawn AS (
        SELECT *, count(*) FILTER (picked_as = 'sample')
                      OVER (ORDER BY draw ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) < $sample AS in_sample
        FROM ruled
    )
    SELECT *, $rubric_version::VARCHAR AS rubric_version FROM drawn WHERE in_sample OR picked_as <> 'sample'
"""


def export_review(
    store: Store, id: str, sample: int, seed: int, blind: bool, reveal: bool
) -> tuple[ReviewExport, pa.Table]:
    """Record the picked items in the store, and return them as the rows of a sheet."""
    comparison = _comparison(store, id)
    now = comparison.candidate
    if not now.judges:
        raise InputError(f"Run {now.run_id} was graded without a judge, so there are no verdicts to review")
    run = load_finished(store, now.run_id, comparison.suite)
    listed = run.key | {"dataset_version": now.dataset_version, "grader_version": now.grader_version.partition(".")[0]}
    with Workspace(store) as space:
        define_matching(space)
        every_input = stored_rows(space, JUDGE_INPUTS, **listed)
        cases = stored_rows(space, CASES, dataset_version=now.dataset_version)
        changes = stored_rows(space, CHANGES, suite=comparison.suite, comparison_id=comparison.comparison_id)
        picks = []
        for name, judge in now.judges.items():
            inputs = new_table(space, "inputs", f"FROM {every_input} WHERE check_name = $name", name=name)
            found = judged(space, inputs, judge.judge_version, judge.rubric_version, judge.form)
            read = {"judge_inputs": inputs, "judge_verdicts": found.verdicts, "judge_settled": found.settled}
            pick = over(_PICK.format(may_show=may_show_sql(reveal)), cases=cases, changes=changes, **read)
            picks.append(new_table(space, "pick", pick, seed=seed, sample=sample, rubric_version=judge.rubric_version))
        all_picks = new_view(space, "picks", " UNION ALL ".join(f"FROM {pick}" for pick in picks))
        review_id = space.value(
            f"""
            SELECT md5(concat($run_id::VARCHAR, string_agg(
                concat(check_name, rubric_version, draw, verdict, picked_as, in_sample) ORDER BY check_name, draw
            )))[:12] FROM {all_picks}
            """,
            run_id=run.run_id,
        )
        # In the order of the draw, so that a row's place does not tell why it is there.
        items = new_table(
            space,
            "items",
            f"""
            SELECT concat('r', $review_id::VARCHAR, '-', row_number() OVER (ORDER BY check_name, draw)) AS item,
                   $suite::VARCHAR AS suite, $run_id::VARCHAR AS run_id, * FROM {all_picks}
            """,
            review_id=review_id,
            **run.key,
        )
        store.write(REVIEW_ITEMS, space.batches(f"FROM {items}"), review_id=review_id)
        shown = space.run(f"SELECT DISTINCT case_id FROM {items} WHERE NOT {may_show_sql()}")
        record_reveal(store, comparison.suite, [case_id for (case_id,) in shown])
        held_out = space.value(
            f"SELECT count(*) FROM {every_input} SEMI JOIN (FROM {cases} WHERE NOT {may_show_sql()}) USING (case_id)"
        )
        picked = Counter(reason for (reason,) in space.run(f"SELECT picked_as FROM {items} ORDER BY 1"))
        sheet = space.db.sql(f"""
            SELECT item, case_id, check_name AS "check", question,
                   array_to_string(list_transform(sources, lambda source: source.id || ': ' || source.text), repeat(chr(10), 2))
                       AS sources,
                   answer, {"" if blind else "picked_as, verdict AS judge_verdict, reason AS judge_reason,"}
                   '' AS label, '' AS reviewer, '' AS note
            FROM {items} ORDER BY check_name, draw
        """).to_arrow_table()
    return ReviewExport(review_id=review_id, items=picked, held_out=0 if reveal else held_out), sheet


def _comparison(store: Store, id: str) -> Comparison:
    """The one with this id, or the newest whose candidate is the run with this id."""
    if comparison := find_comparison(store, id):
        return comparison
    run = load_finished(store, id)
    rows = [row for row in store.read_rows(COMPARISONS, suite=run.suite) if row["candidate_run_id"] == id]
    newest = max(rows, key=lambda row: row["created_at"], default=None)
    if newest and (comparison := read_comparison(store, run.suite, newest["comparison_id"])):
        return comparison
    raise InputError(f"Run {id} is the candidate of no comparison; make one with `passline compare`")
