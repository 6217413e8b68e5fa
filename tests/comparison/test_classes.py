"""A `choice` check's confusion matrix, and the gate on macro F1."""

import json

import pytest
from passline.schemas.errors import InputError

LABELS = ["ham"] * 8 + ["<spam>"] * 2


@pytest.fixture
def classifier(project):
    cases = [{"id": n, "question": n, "expected": label} for n, label in enumerate(LABELS)]
    gates = {"regressions": False, "checks": {"choice": {"min": 0.5, "min_macro_f1": 0.7}}}
    project.define(cases, checks=[{"type": "choice", "options": ["ham", "<spam>"]}], gates=gates)
    project.record("old", dict(enumerate(LABELS)))
    project.record("new", dict(enumerate([*["Ham."] * 6, "ham or spam", "unsure", "ham"])))  # the last call is missing
    return project


def test_losing_a_rare_class_fails_macro_f1_and_shows_in_every_report(classifier):
    done = classifier.command("run", "suite.yaml", "--candidate", "new", "--baseline", "old", "--out", "out")

    assert done.returncode == 1
    assert "macro F1 is 0.4, below 0.7; the lowest F1 is that of <spam>" in done.stdout
    reports = {path.name: path.read_text() for path in (classifier.folder / "out").iterdir()}
    comparison = json.loads(reports["comparison.json"])
    now = comparison["candidate"]["choices"]["choice"]
    assert now["confusion"] == {"ham": {"ham": 6, "(hedged)": 1, "(none)": 1}, "<spam>": {"ham": 1, "(no answer)": 1}}
    assert {
        name: [(own[figure]["count"], own[figure]["total"]) for figure in ("precision", "recall")]
        for name, own in now["classes"].items()
    } == {"ham": [(6, 7), (6, 8)], "<spam>": [(0, 0), (0, 2)]}
    assert comparison["baseline"]["choices"]["choice"]["macro_f1"] == 1
    assert all("recall of ham" in text for text in (done.stdout, reports["report.md"], reports["report.html"]))
    assert "<spam>" not in reports["report.html"]


def test_macro_f1_is_only_for_a_choice_check(classifier):
    classifier.define(checks=[{"type": "equals", "name": "choice"}])
    with pytest.raises(InputError, match="min_macro_f1 is for"):
        classifier.evaluate("old")
