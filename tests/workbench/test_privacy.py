"""Held-out cases, redaction and kept text."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape

from support.project import yes_cases
from support.workbench import Visitor

HELD_OUT = [{"id": f"secret-{n}", "question": "hush?", "answers": ["yes"], "split": "holdout"} for n in range(3)]


def test_a_held_out_case_is_counted_and_hidden_until_a_recorded_reveal(project):
    project.define([*yes_cases(1), *HELD_OUT])
    project.record("old", dict.fromkeys(["c000", "secret-0", "secret-1", "secret-2"], "yes"))
    project.record("new", {"c000": "no", "secret-0": "hush no", "secret-1": "hush no", "secret-2": "yes"})
    comparison = project.evaluate("new", "old", splits=["regression", "holdout"])
    visitor, page = Visitor(project), f"/comparisons/{comparison.comparison_id}"
    run, pair = f"/runs/{comparison.candidate.run_id}", f"/against/{comparison.baseline.run_id}"

    for address in (page, f"{page}?change=passing", f"{page}/cases/c000", run, run + pair, "/suites/test"):
        assert not re.search("secret|hush", visitor.html(address)), address
    assert "2 held-out cases match too" in visitor.words(f"{page}?change=regression")
    for oracle in ("q=hush", "check=exact_match&actual=hush+no"):
        assert "held-out cases match" not in visitor.words(f"{page}?{oracle}") and not visitor.total(f"{page}?{oracle}")
    for address in (f"{page}/cases/secret-0", f"{run}/cases/secret-0", "/suites/test/cases/secret-0"):
        assert "hush" not in visitor.html(address, 403)
    visitor.submit(f"{page}/review?id=secret-0", 400, finding="confirmed")
    visitor.submit(f"{page}/reveal?id=secret-0", 400, name=" ")
    assert project.sql("FROM holdout_reveals") == []

    assert "hush no" in visitor.submit(f"{page}/reveal?id=secret-0").text
    assert visitor.ids(f"{page}?q=hush") == ["secret-0"]
    visitor.submit(f"{page}/reveal?change=regression", name="second")
    seen = project.sql("SELECT case_id, revealed_by FROM holdout_reveals ORDER BY 1")
    assert seen == [("secret-0", "first"), ("secret-1", "second")]
    assert "hush?" in visitor.submit("/suites/test/reveal?id=secret-2").text


def test_a_suites_redaction_holds_on_every_page_and_in_search_without_its_file(project):
    address = "jo@example.com"
    project.define([{"id": address, "question": f"I am {address}", "answers": [f"Hi {address}"], "category": address}])
    project.record("new", {address: f"Bye {address} MEMBER-77"})
    earlier = project.evaluate("new")
    project.define(redact={"patterns": {"member": r"MEMBER-\d+"}})
    redacted = project.evaluate("new")
    project.define(redact=False)
    project.command("grade", "suite.yaml", redacted.candidate.run_id)
    later = project.evaluate("new")
    project.suite.unlink()
    visitor = Visitor(project)

    for comparison in (earlier, redacted):
        page = f"/comparisons/{comparison.comparison_id}"
        case = unescape(re.search(r'href="([^"]*/cases/[^"]*)"', visitor.html(page))[1])
        history = "/suites/test/cases/" + case.rpartition("/")[2]
        for shown in (page, case, history, f"/runs/{comparison.candidate.run_id}"):
            html = visitor.html(shown)
            assert "[MEMBER]" in html and not re.search("example.com|MEMBER-77", html), shown
        assert [visitor.total(f"{page}?q={word}") for word in ("bye", "[EMAIL]", "example.com", "MEMBER-77")] == [
            1,
            1,
            0,
            0,
        ]
        visitor.html(f"{page}/cases/{address}", 404)
    review = case.replace("/cases/", "/review?id=")
    assert "shown redacted" in visitor.submit(review, 400, finding="wrong_label", note="x", labels="answers: [x]").text
    visitor.submit(review, finding="confirmed", note=f"as {address} said")
    assert "example.com" not in visitor.html("/suites/test/reviews")
    assert address in visitor.html(f"/comparisons/{later.comparison_id}")


def test_a_kept_failure_becomes_a_draft_and_todays_policy_applies(project):
    def event(id, days_ago, **fields):
        time = (datetime.now(UTC) - timedelta(days_ago)).isoformat()
        return {"id": id, "timestamp": time, "app_version": "1", "consent": True, "completed": False, **fields}

    events = [event("new", 1, question="Order ORD-1?"), event("old", 20, question="Long ago?")]
    project.write("events.jsonl", [*events, event("refused", 1, question="No consent?", consent=False)])
    project.write("privacy.yaml", "keep_text_days: 30")
    project.command("traffic", "ingest", "events.jsonl", "--policy", "privacy.yaml")
    assert "Long ago?" in Visitor(project).words("/events")

    stricter = project.write("privacy.yaml", "{keep_text_days: 7, redact: {patterns: {order: 'ORD-\\d+'}}}")
    visitor = Visitor(project, policy_file=str(stricter))
    assert re.findall(r"Order \S+\?|Long ago|No consent", visitor.words("/events?show=all")) == ["Order [ORDER]?"]
    visitor.submit("/drafts?id=old", 404, reason="too late")
    assert "confirmed by first" in visitor.submit("/drafts?id=new", reason="Lost ORD-1").text.replace(
        '<b><bdi dir="auto">', ""
    )
    assert "confirmed by first: Lost [ORDER]" in project.command("traffic", "drafts").stdout
