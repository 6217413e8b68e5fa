"""How often a suite's judges would be asked, without a call."""

from ...lib.checks.grader import Grader
from ...lib.datasets.selection import attach_selected
from ...lib.judges.judge import Judge
from ...lib.matching.macros import define_matching
from ...lib.systems.estimates import ASSUMED_OUTPUT_TOKENS, BYTES_PER_TOKEN
from ...schemas.plans import RunPlan
from ...schemas.results import JudgeCalls
from ...schemas.systems import RecordedSystem
from ...schemas.tables.datasets import CASES
from ...schemas.tables.judges import JUDGE_INPUTS, JUDGE_REPLIES
from ...store.relations import stored_rows, written_rows
from ...store.store import Store
from ...store.workspace import Workspace

_PROMPT_BYTES = 700
"""What every prompt has besides its instructions and its data."""

_HAS_ITS_LABEL = {"references": "len(answers) > 0", "case": "rubric IS NOT NULL"}


def preview_judges(
    store: Store, grader: Grader, fresh: list[RunPlan], stored: RunPlan | None, paired: bool
) -> list[JudgeCalls]:
    """For the runs to be made, and a stored baseline. With `paired`, the first run is compared with a baseline."""
    unjudged = _unjudged(store, grader, stored, fresh[0].dataset_version) if stored else {}
    previews = []
    with Workspace(store) as space:
        define_matching(space, "is_within")
        cases = attach_selected(space, fresh[0].suite, fresh[0].dataset_version, fresh[0].selection).selected
        for name, judge in grader.judges.items():
            if isinstance(settings := judge.system.settings, RecordedSystem):
                continue
            ((judged, size),) = space.run(
                f"""
                SELECT count(*), coalesce(avg(strlen(json_array(question, messages, turns, rubric))
                                              + $shows_sources::INT * strlen(json_array(context, answers))), 0)
                FROM {cases}
                WHERE is_within(category, tags, $categories, $tags) AND {_HAS_ITS_LABEL.get(judge.rubric.sources, "true")}
                """,
                shows_sources=judge.rubric.sources not in ("none", "case", "question"),
                **judge.check.scope(),
            )
            if judge.form.pairwise:
                calls = 2 * judged * fresh[0].trials * paired
            else:
                calls = judged * sum(run.trials for run in fresh) + unjudged.get(name, 0)
            cost = settings.price and settings.price.of(
                calls * _input_tokens(judge, size), calls * ASSUMED_OUTPUT_TOKENS
            )
            previews.append(JudgeCalls(check=name, calls=calls, estimated_cost=cost))
    return previews


def _input_tokens(judge: Judge, case_bytes: float) -> int:
    answers = ASSUMED_OUTPUT_TOKENS * (2 if judge.form.pairwise else 1)
    return answers + round((_PROMPT_BYTES + len(judge.rubric.instructions.encode()) + case_bytes) / BYTES_PER_TOKEN)


def _unjudged(store: Store, grader: Grader, run: RunPlan, dataset_version: str) -> dict[str, int]:
    """By check, the stored run's answers that have no reply yet."""
    with Workspace(store) as space:
        outputs, cases = (
            stored_rows(space, run.tables.outputs, **run.key),
            stored_rows(space, CASES, dataset_version=dataset_version),
        )
        subjects = grader.read(space, outputs, cases, keeps_calls=run.keeps_calls)
        batches = (batch.to_pylist() for batch in grader.judge_inputs(subjects, run.system))
        inputs = written_rows(space, JUDGE_INPUTS.arrow_schema, batches)
        return {
            name: space.value(
                f"""
                SELECT count(DISTINCT input_hash) FROM {inputs}
                ANTI JOIN (FROM {stored_rows(space, JUDGE_REPLIES, judge_version=judge.version)} WHERE status = 'ok')
                USING (input_hash)
                WHERE check_name = $name AND len(sources) > 0
                """,
                name=name,
            )
            for name, judge in grader.judges.items()
        }
