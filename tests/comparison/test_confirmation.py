from collections import Counter

import pytest
from aiohttp import web
from passline.flows import compare, resume
from passline.schemas.errors import RunStopped

from support.project import yes_cases


@pytest.fixture
def noisy(project, endpoint):
    """Two live systems. `script[system, case]` gives the answers in turn, the last for ever; the default is yes."""
    script, asked = {}, Counter()

    def reply(request):
        key = request.path.strip("/"), request.body["id"]
        answers = script.get(key, ["yes"])
        asked[key] += 1
        answer = answers[min(asked[key], len(answers)) - 1]
        return web.Response(status=answer) if isinstance(answer, int) else answer

    endpoint.reply = reply
    systems = {name: {"type": "http", "url": f"{endpoint.url}/{name}", "attempts": 1} for name in ("old", "new")}
    project.define(yes_cases(20), systems, gates={"regressions": {"confirm": 10}})
    project.script, project.asked = script, asked
    return project


def ids(cases):
    return [case.id for case in cases.cases]


def test_suspects_end_as_regressed_or_flaky_and_stay_out_of_the_rates(noisy):
    noisy.script |= {("new", "c000"): ["no"], ("new", "c001"): ["no", "yes", "no", "yes"]}
    result = noisy.evaluate("new", "old")

    assert (result.verdict, ids(result.regressions), ids(result.flaky)) == ("fail", ["c000"], ["c001"])
    assert result.flaky.cases[0].confirmation["candidate"].passed == 9
    assert (result.candidate.passed, result.candidate.statuses, result.confirmation.calls) == (18, {"ok": 20}, 40)
    assert sum(noisy.asked.values()) == 80
    assert noisy.sql("SELECT count(*) FROM outputs") == noisy.sql("SELECT count(*) FROM confirmations") == [(40,)]
    assert noisy.sql("SELECT count(*) FROM runs") == [(2,)]

    assert (
        "Flaky: 1 (c001 [passed baseline 10/10, candidate 9/10])" in noisy.command("show", result.comparison_id).stdout
    )
    assert "candidate  10     fail" in noisy.command("show", result.comparison_id, "--case", "c000").stdout

    again = compare.fn(noisy.suite, result.baseline.run_id, result.candidate.run_id, store=noisy.store)
    assert (again.comparison_id, sum(noisy.asked.values())) == (result.comparison_id, 80)


def test_a_flaky_case_does_not_block_unless_it_is_critical(noisy):
    noisy.script["new", "c001"] = ["no", "yes"]
    assert noisy.evaluate("new", "old").verdict == "pass"
    noisy.asked.clear()
    noisy.define(yes_cases(20, critical=True))
    result = noisy.evaluate("new", "old")
    assert (result.verdict, ids(result.regressions), result.confirmation.calls) == ("fail", ["c001"], 0)


def test_a_critical_check_that_fails_in_a_fresh_trial_is_not_excused(noisy):
    noisy.define(
        checks=[{"type": "exact_match"}, {"type": "regex", "pattern": "secret", "match": "never", "critical": True}]
    )
    noisy.script["new", "c001"] = ["no", "yes", "a secret", "yes"]
    result = noisy.evaluate("new", "old")
    assert [gate.verdict for gate in result.gates] == ["fail", "fail"]
    assert [finding.check for finding in result.regressions.cases[0].findings] == ["exact_match", "regex"]


def test_a_case_that_now_always_gives_an_http_error_has_regressed(noisy):
    noisy.script["new", "c000"] = [404]
    assert ids(noisy.evaluate("new", "old").regressions) == ["c000"]


def test_after_a_verdict_trials_are_reused_and_the_baseline_is_not_called_again(noisy):
    noisy.script["new", "c000"] = ["no"]
    run_id = noisy.evaluate("new", "old").candidate.run_id
    noisy.script["old", "c000"] = ["no"]  # the candidate has been deployed there
    noisy.asked.clear()
    noisy.define(checks=[{"name": "renamed", "type": "exact_match"}])
    assert (resume.fn(run_id, store=noisy.store).verdict, noisy.asked) == ("fail", {})
    noisy.define(gates={"regressions": {"confirm": 12}})
    assert (resume.fn(run_id, store=noisy.store).verdict, noisy.asked) == ("fail", {("new", "c000"): 12})


def test_a_broad_shallow_drop_is_found_by_pooling(noisy):
    noisy.script |= {("new", f"c{n:03}"): ["no"] * 3 + ["yes"] for n in range(8)}
    result = noisy.evaluate("new", "old")
    assert (result.verdict, result.regressions.count, result.confirmation.broad_drop) == ("fail", 8, True)


@pytest.mark.parametrize(
    ("gate", "cause"), [({"confirm": 10, "max_calls": 20}, "budget of 20 calls"), ({"confirm": 3}, "too few trials")]
)
def test_a_suspect_that_cannot_be_settled_is_inconclusive(noisy, gate, cause):
    noisy.script |= {("new", case): ["no", "yes"] for case in ("c000", "c001")}
    noisy.define(gates={"regressions": gate})
    result = noisy.evaluate("new", "old")
    assert (result.verdict, cause in result.gates[0].reason) == ("inconclusive", True)
    assert result.confirmation.calls <= 20


def test_a_baseline_that_dies_does_not_clear_a_suspect(noisy):
    noisy.script |= {("new", "c000"): ["no"], ("old", "c000"): ["yes", 500]}
    result = noisy.evaluate("new", "old")
    assert (result.verdict, ids(result.unresolved)) == ("inconclusive", ["c000"])


def test_a_candidate_that_cannot_be_called_leaves_suspects_for_resume(noisy):
    noisy.script |= {("new", case["id"]): ["yes", 402] for case in yes_cases(20)} | {("new", "c000"): ["no", 402]}
    with pytest.raises(RunStopped, match="402"):
        noisy.evaluate("new", "old")
    assert noisy.sql("FROM comparisons") == []
    noisy.script["new", "c000"] = ["no"]
    ((run_id,),) = noisy.sql("SELECT run_id FROM runs WHERE system = 'new'")
    assert resume.fn(run_id, store=noisy.store).verdict == "fail"


def test_neither_compare_nor_a_recording_can_ask_again(noisy):
    noisy.script["new", "c000"] = ["no"]
    old, new = (noisy.evaluate(name).candidate.run_id for name in ("old", "new"))
    noisy.record("taped", {case["id"]: "no" for case in yes_cases(20)})
    assert compare.fn(noisy.suite, old, new, store=noisy.store).verdict == "inconclusive"
    assert noisy.evaluate("taped", old).unresolved.count == 20
    assert sum(noisy.asked.values()) == 40


def test_a_stored_baseline_is_never_called_and_its_trials_stand_in(noisy):
    noisy.script |= {("old", "c001"): ["no", "yes"], ("old", "c002"): ["no"], ("old", "c003"): ["no"] * 5 + ["yes"]}
    stored = noisy.evaluate("old", trials=10).candidate.run_id
    noisy.script |= {("new", "c001"): ["no"], ("new", "c002"): ["no"], ("new", "c003"): ["no"] * 6 + ["yes"]}
    noisy.asked.clear()
    result = noisy.evaluate("new", stored)
    assert (ids(result.regressions), ids(result.flaky), result.confirmation.asked) == (["c001"], ["c003"], 3)
    assert {system for system, _ in noisy.asked} == {"new"}


def test_against_a_thin_baseline_only_a_case_that_always_fails_has_regressed(noisy):
    stored = noisy.evaluate("old").candidate.run_id
    noisy.script |= {("new", "c000"): ["no"], ("new", "c001"): ["no"] * 8 + ["yes"]}
    result = noisy.evaluate("new", stored)
    assert (ids(result.regressions), ids(result.flaky)) == (["c000"], ["c001"])
    assert "--trials 10" in result.notes[-1]


def test_against_a_thin_baseline_the_totals_guard_against_a_broad_drop(noisy):
    stored = noisy.evaluate("old").candidate.run_id
    noisy.script |= {("new", f"c{n:03}"): ["no", "no", "yes"] for n in range(12)}
    result = noisy.evaluate("new", stored)
    assert (result.verdict, result.confirmation.broad_drop) == ("fail", True)
