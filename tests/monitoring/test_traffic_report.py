from datetime import timedelta

import pytest
from passline.lib.monitoring.reports import traffic_markdown
from passline.lib.monitoring.summaries import summarize


@pytest.fixture
def served(trial):
    trial.add("old", 100, 0.8, model="a", input_tokens=10, feedback=lambda n: "up" if n < 3 else None)
    trial.add("old", 20, None, model="b", category=None, status="timeout", cost=None, latency_ms=None, retries=2)
    trial.add("new", 10, None, hours=(24, 25), status=None, cost=None).ingest()
    return trial


def test_the_report_gives_each_figure_over_the_events_that_tell_it(served):
    report = summarize(served.store, ["app"], None, None)
    new, old = report.versions
    assert (old.events, old.input_tokens, old.retries, old.latency_p95_ms) == (120, 1000, 40, 194)
    assert (old.completion_rate, old.cost_per_completed_task) == pytest.approx((80 / 120, 1 / 80))
    assert (old.errors_by_kind, old.feedback) == ({"timeout": 20}, {"up": 3})
    assert (new.events, new.completion_rate, new.error_rate, new.cost) == (10, None, None, None)
    assert [(row.category, row.errors_by_kind) for row in report.categories[1:]] == [
        ("faq", {}),
        (None, {"timeout": 20}),
    ]
    assert "None of them shows that an answer was correct" in traffic_markdown(report)


def test_a_period_leaves_out_its_end(served):
    assert summarize(served.store, ["model"], served.start, served.start + timedelta(days=1)).events == 120


def test_the_views_count_each_event_once(served):
    assert served.project.sql("""
        SELECT (SELECT sum(events) FROM traffic_by_version), (SELECT sum(events) FROM traffic_by_category),
               (SELECT count(*) FROM traffic_by_version), (SELECT sum(events) FROM traffic_signals)
    """) == [(130, 130, 3, 23)]
