"""What a judge did on one run."""

from ...lib.judges.judge import Judge
from ...lib.judges.standing import latest_calibration, standing_of
from ...lib.judges.verdicts import judged
from ...lib.statistics.intervals import effective_size, rate
from ...lib.statistics.judges import corrected_rate
from ...schemas.judges import is_a_model
from ...schemas.results import JudgeSummary
from ...schemas.tables.judges import JUDGE_REPLIES
from ...schemas.values import digest
from ...store.relations import Relation, stored_rows
from ...store.workspace import Workspace


def summarize_judge(space: Workspace, judge: Judge, inputs: Relation, cases: Relation, run_id: str) -> JudgeSummary:
    found = judged(space, inputs, judge.version, judge.rubric_version, judge.form)
    each = f"{inputs} JOIN {found.verdicts} USING (input_hash)"
    verdicts = dict(space.run(f"SELECT verdict, count(*) FROM {each} GROUP BY ALL"))
    # A case's trials, and its paraphrases, are not independent.
    weight = space.value(f"""
        SELECT sum(size * size)::DOUBLE FROM (
            SELECT count(*) AS size FROM {each} JOIN (SELECT case_id, case_group FROM {cases}) USING (case_id)
            WHERE verdict IN ('supported', 'unsupported') GROUP BY case_group IS NULL, coalesce(case_group, case_id)
        )
    """)
    supported = verdicts.get("supported", 0)
    accepted = rate(supported, supported + verdicts.get("unsupported", 0), weight)
    calibration = latest_calibration(space.store, judge)
    standing, corrected = standing_of(judge, calibration), None
    if calibration and standing.standing == "admitted" and accepted.value is not None:
        size = effective_size(accepted.total, weight)
        corrected = corrected_rate(accepted.value, size, calibration.false_accepts, calibration.false_rejects)
    calls, cost = space.run(
        f"""
        SELECT count(*),
               CASE WHEN count(*) = 0 THEN 0 WHEN bool_and(cost IS NOT NULL OR status <> 'ok') THEN round(fsum(cost), 10) END
        FROM {stored_rows(space, JUDGE_REPLIES, judge_version=judge.version)} WHERE asked_for = $run_id
        """,
        run_id=run_id,
    )[0]
    reviewers = _distinct(space, found.settled, "reviewers")
    return JudgeSummary(
        **vars(standing),
        judge_version=judge.version,
        rubric_version=judge.rubric_version,
        model=judge.model,
        advisory=judge.check.advisory,
        form=judge.form,
        mean_score=space.value(f"SELECT round(favg(score), 9) FROM {each}"),
        accepted=accepted,
        corrected=corrected,
        uncertain=verdicts.get("uncertain", 0),
        unreadable=verdicts.get("unreadable", 0),
        failed_calls=verdicts.get("failed", 0),
        settled=space.value(f"SELECT count(*) FROM {inputs} SEMI JOIN {found.settled} USING (input_hash)"),
        reviews=_distinct(space, found.settled, "import_ids"),
        reviewed_by=[f"{name} (model-labelled)" if is_a_model(name) else name for name in reviewers],
        calls=calls,
        cost=cost,
        open_state=space.value(f"""
            SELECT md5(string_agg(entry ORDER BY entry))[:16] FROM (
                SELECT input_hash AS entry FROM {found.verdicts} WHERE verdict = 'failed'
                UNION ALL SELECT concat(input_hash, label, reviewers::VARCHAR) FROM {found.settled}
            )
        """),
    )


def _distinct(space: Workspace, rows: Relation, column: str) -> list[str]:
    return [value for (value,) in space.run(f"SELECT DISTINCT unnest({column}) FROM {rows} ORDER BY 1")]


def revision_of(runs: list[dict[str, JudgeSummary]]) -> str:
    """What the grader version of runs that are graded together ends in, while anything about a judge may yet change.

    A grading is written once. So a reply that comes on a later try, a reviewer's label or a judge's admission leads
    to a new grading beside the old one.
    """
    states = {
        (name, judge.open_state or "", judge.decides)
        for judges in runs
        for name, judge in judges.items()
        if judge.open_state or not (judge.decides or judge.advisory)
    }
    return f".{digest(sorted(states), 8)}" if states else ""
