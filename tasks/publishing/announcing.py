"""Telling Prefect about a verdict."""

from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.types import KeyValueLabelsField

from ...lib.gates.verdicts import subject_of
from ...schemas.releases import REPEATED, STATE_NAMES, TRY_LABEL, VERDICT_LABEL, Ending
from ...schemas.results import Comparison
from ...store.comparisons import report_key
from ...store.store import Store
from ..step import step
from ..tracked import attach_report


def headline(comparison: Comparison) -> str:
    """The verdict, and the gates that gave it."""
    verdict = f"{comparison.verdict.upper()} {subject_of(comparison)}."
    repeated = [REPEATED] if comparison.repeated else []
    gates = [
        f"Gate {gate.name} ({gate.verdict}): {gate.reason}." for gate in comparison.gates if gate.verdict != "pass"
    ]
    return " ".join([verdict, *gates, *repeated, f"For the cases: passline show {comparison.comparison_id}"])


@step
def announce(store: Store, comparison: Comparison) -> Ending:
    """Put the report and the verdict on the flow run, and emit the event that automations notify on."""
    if report := store.backend.read(report_key(comparison, "report.md")):
        attach_report(comparison.suite, report.decode(), f"Verdict: {comparison.verdict}")
    context = FlowRunContext.get()
    assert context and context.flow_run
    labels: KeyValueLabelsField = {VERDICT_LABEL: comparison.verdict, TRY_LABEL: context.flow_run.run_count}
    with get_client(sync_client=True) as client:
        client.update_flow_run_labels(context.flow_run.id, labels)
    emit_event(
        f"passline.verdict.{comparison.verdict}",
        {"prefect.resource.id": f"passline.suite.{comparison.suite}", "prefect.resource.name": comparison.suite},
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
            "flow_run_id": str(context.flow_run.id),
        },
    )
    return Ending(STATE_NAMES[comparison.verdict], headline(comparison), failed=comparison.verdict != "pass")
