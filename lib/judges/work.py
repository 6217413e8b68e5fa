"""What is reported of any judge: its standing, what it left undecided, and what it cost."""

from typing import Any

from ...schemas.judges import Calibration, is_a_model
from ...schemas.tables.judges import JUDGE_REPLIES
from ...store.relations import Relation, stored_rows
from ...store.workspace import Workspace
from .judge import Judge
from .standing import forgotten_misses, standing_of


def work_of(
    space: Workspace,
    judge: Judge,
    calibration: Calibration | None,
    run_id: str,
    judged: Relation,
    settled: Relation,
    inputs: Relation | None = None,
) -> dict[str, Any]:
    """The fields of `JudgeWork`. `judged` has each answer's `verdict`, and `settled` the `reviewers` and `import_ids`.

    With `inputs`, only the run's calls about those count.
    """
    verdicts = dict(space.run(f"SELECT verdict, count(*) FROM {judged} GROUP BY ALL"))
    replies = stored_rows(space, JUDGE_REPLIES, judge_version=judge.version)
    calls, cost = space.run(
        f"""
        SELECT count(*),
               CASE WHEN count(*) = 0 THEN 0 WHEN bool_and(cost IS NOT NULL OR status <> 'ok') THEN round(fsum(cost), 10) END
        FROM {replies} {f"SEMI JOIN {inputs} USING (input_hash)" if inputs else ""} WHERE asked_for = $run_id
        """,
        run_id=run_id,
    )[0]

    def distinct(column: str) -> list[str]:
        return [value for (value,) in space.run(f"SELECT DISTINCT unnest({column}) FROM {settled} ORDER BY 1")]

    return vars(standing_of(judge, calibration)) | {
        "forgotten_misses": forgotten_misses(space.store, judge, calibration) if calibration else 0,
        "judge_version": judge.version,
        "rubric_version": judge.rubric_version,
        "model": judge.model,
        "advisory": judge.check.advisory,
        "sources": judge.rubric.sources,
        "form": judge.form,
        "uncertain": verdicts.get("uncertain", 0),
        "unreadable": verdicts.get("unreadable", 0),
        "failed_calls": verdicts.get("failed", 0),
        "settled": space.value(f"SELECT count(*) FROM {settled}"),
        "reviews": distinct("import_ids"),
        "reviewed_by": [f"{name} (model-labelled)" if is_a_model(name) else name for name in distinct("reviewers")],
        "calls": calls,
        "cost": cost,
    }
