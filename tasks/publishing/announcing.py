"""Telling Prefect about a verdict."""

from uuid import uuid5

from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext
from prefect.types import KeyValueLabelsField

from ...lib.gates.verdicts import subject_of
from ...lib.notifications.messages import gate_lines, verdict_link
from ...schemas.releases import REPEATED, STATE_NAMES, SUITE_LABEL, TRY_LABEL, VERDICT_LABEL, Ending
from ...schemas.results import Comparison
from ...store.comparisons import report_key
from ...store.store import Store
from ..step import step
from ..tracked import attach_report, deliver


def headline(comparison: Comparison) -> str:
    """The verdict, and the gates that gave it."""
    verdict = f"{comparison.verdict.upper()} {subject_of(comparison)}."
    repeated = [REPEATED] if comparison.repeated else []
    gates = gate_lines(comparison)
    return " ".join([verdict, *gates, *repeated, f"For the cases: passline show {comparison.comparison_id}"])


@step
def announce(store: Store, comparison: Comparison) -> Ending:
    """Put the report and the verdict on the flow run, and emit the event that automations notify on."""
    if report := store.backend.read(report_key(comparison, "report.md")):
        attach_report(comparison.suite, report.decode(), f"Verdict: {comparison.verdict}")
    context = FlowRunContext.get()
    assert context and context.flow_run
    labels: KeyValueLabelsField = {
        SUITE_LABEL: comparison.suite,
        VERDICT_LABEL: comparison.verdict,
        TRY_LABEL: context.flow_run.run_count,
    }
    with get_client(sync_client=True) as client:
        client.update_flow_run_labels(context.flow_run.id, labels)
    deliver(
        f"passline.verdict.{comparison.verdict}",
        "suite",
        comparison.suite,
        # Prefect acts on an id once, so a retry cannot announce the same verdict again.
        id=uuid5(context.flow_run.id, comparison.comparison_id),
        payload={
            "verdict": comparison.verdict,
            "message": headline(comparison),
            "suite": comparison.suite,
            "candidate": comparison.candidate.system,
            "versions": comparison.candidate.versions,
            "run_id": comparison.candidate.run_id,
            "comparison_id": comparison.comparison_id,
            "gates": [gate.name for gate in comparison.gates if gate.verdict != "pass"],
            "report": comparison.report,
            "link": verdict_link(store, comparison),
            "flow_run_id": str(context.flow_run.id),
        },
    )
    return Ending(STATE_NAMES[comparison.verdict], headline(comparison), failed=comparison.verdict != "pass")
