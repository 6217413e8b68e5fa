from itertools import combinations
from statistics import fmean

import pytest
from passline.lib.statistics.reliability import reliability

from support.project import yes_cases
from support.scripted import gates, reason


def test_the_chances_are_those_of_every_choice_of_k_trials():
    passes = [0, 1, 1, 3, 4, 5]
    trials = [[n < passed for n in range(5)] for passed in passes]
    for found in reliability({passed: passes.count(passed) for passed in passes}, 5):
        draws = [draw for case in trials for draw in combinations(case, found.k)]
        assert (found.pass_all, found.pass_any) == pytest.approx((fmean(map(all, draws)), fmean(map(any, draws))))
    assert reliability({1: 4}, 1) == []


def record(project, name, trials):
    rows = [
        {"id": case["id"], "trial": trial, "output": "yes" if answer == "." else "no"}
        for case in yes_cases(60)
        for trial, answer in enumerate(trials, 1)
    ]
    project.record(name, rows)


@pytest.mark.parametrize(
    ("gate", "old", "new", "verdict", "why"),
    [
        ({"k": 2, "min": 0.5}, None, "...x", "pass", "pass^2 is 50.0%, at least 50.0%"),
        ({"min": 0.5}, None, "...x", "fail", "pass^4 is 0.0%, below"),
        ({"k": 4, "min": 0.5}, None, "..", "inconclusive", "--trials 4"),
        ({"min": 0.5}, None, ".", "inconclusive", "--trials 2"),
        ({"k": 2, "max_drop": 0.2}, "...x", "..xx", "fail", "pass^2: -33.3 points"),
        ({"k": 2, "max_drop": 0.2}, "x", "..xx", "inconclusive", "the baseline has 1 trial"),
    ],
)
def test_the_gate_on_pass_k(project, gate, old, new, verdict, why):
    project.define(yes_cases(60), gates={"reliability": gate, "regressions": False})
    record(project, "new", new)
    if old:
        record(project, "old", old)
    result = project.evaluate("new", old and "old")
    assert (result.verdict, gates(result)["reliability"]) == (verdict, verdict)
    assert why in reason(result, "reliability")
