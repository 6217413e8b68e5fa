"""Saving and finding the record of a comparison."""

from datetime import datetime

from ..schemas.results import Comparison
from ..schemas.tables.comparisons import COMPARISONS
from .damage import damaged
from .store import Store, partition_values


def suite_key(suite: str, name: str) -> str:
    return f"reports/{suite}/{name}"


def report_key(comparison: Comparison, name: str) -> str:
    return suite_key(comparison.suite, f"{comparison.comparison_id}/{name}")


def stored_time(store: Store, comparison: Comparison) -> datetime | None:
    rows = store.read_rows(COMPARISONS, suite=comparison.suite, comparison_id=comparison.comparison_id)
    return rows[0]["created_at"] if rows else None


def mark_compared(store: Store, comparison: Comparison) -> None:
    candidate = comparison.candidate
    accepted = comparison.suite_changes and comparison.suite_changes.accepted
    marker = {
        "created_at": comparison.created_at,
        "verdict": comparison.verdict,
        "candidate_run_id": candidate.run_id,
        "baseline_run_id": comparison.baseline and comparison.baseline.run_id,
        "dataset_version": candidate.dataset_version,
        "grader_version": candidate.grader_version,
        "cases": candidate.cases,
        "passed": candidate.passed,
        "regressions": comparison.regressions.count,
        "fixes": comparison.fixes.count,
        "report": report_key(comparison, "report.html"),
        "partial": candidate.partial,
        "accepted_reason": accepted and accepted.reason,
        "accepted_by": accepted and accepted.by,
    }
    store.write_rows(COMPARISONS, [marker], suite=comparison.suite, comparison_id=comparison.comparison_id)


def find_comparison(store: Store, comparison_id: str) -> Comparison | None:
    for key in store.keys(COMPARISONS, comparison_id=comparison_id):
        return load_comparison(store, partition_values(key)["suite"], comparison_id)
    return None


def load_comparison(store: Store, suite: str, comparison_id: str) -> Comparison:
    """One whose marker is there."""
    if comparison := read_comparison(store, suite, comparison_id):
        return comparison
    raise damaged(store.location, suite_key(suite, f"{comparison_id}/comparison.json"), "missing")


def read_comparison(store: Store, suite: str, comparison_id: str) -> Comparison | None:
    if not (comparison := store.read_model(suite_key(suite, f"{comparison_id}/comparison.json"), Comparison)):
        return None
    comparison.report = store.url(report_key(comparison, "report.html"))  # the store may have moved since
    return comparison


def comparison_ids(store: Store, suite: str) -> list[str]:
    return [partition_values(key)["comparison_id"] for key in store.keys(COMPARISONS, suite=suite)]
