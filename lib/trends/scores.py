"""A graded run's figures as a row of `scores`. They are the reports' own, so that the two cannot disagree."""

from datetime import UTC, datetime

from ...schemas.plans import GradedRun, RunPlan
from ...schemas.results import RunSummary
from ...schemas.tables.trends import SCORES
from ...store.store import Store


def write_scores(store: Store, run: RunPlan, summary: RunSummary) -> None:
    key = GradedRun(run=run, dataset_version=summary.dataset_version, grader_version=summary.grader_version).key
    row = summary.model_dump(include={"system", "partial", "trials", "cases", "passed", "failed", "undecided"}) | {
        "started_at": run.started_at,
        "app_version": run.versions.app,
        "prompt_version": run.versions.prompt,
        "model": run.versions.model,
        "index_version": run.versions.index,
        "scored_at": datetime.now(UTC),
        "calls": summary.error_rate.total,
        "errors": summary.error_rate.count,
        "timeouts": summary.timeout_rate.count,
        "retried": summary.retry_rate.count,
        "latency_p50_ms": summary.latency_ms.p50,
        "latency_p95_ms": summary.latency_ms.p95,
        "latency_p99_ms": summary.latency_ms.p99,
        "first_token_p50_ms": summary.first_token_ms.p50,
        "first_token_p95_ms": summary.first_token_ms.p95,
        "prompt_hash": summary.prompt_hash,
        "reused": run.reuses or None,
        "score_checks": [name for name, check in summary.checks.items() if check.scored],
        "input_tokens": summary.cost.input_tokens,
        "output_tokens": summary.cost.output_tokens,
        "cost": summary.cost.total,
        "cost_per_completed_task": summary.cost.per_completed_task,
        "checks": [
            {"check_name": name, "passed": check.passed, "total": check.total, "mean": check.mean}
            for name, check in summary.checks.items()
        ],
    }
    store.write_rows(SCORES, [row], **key)
