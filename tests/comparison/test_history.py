import pytest
from passline.flows.plain.regrade import compare

from support.scripted import CHECKS, ids, reason


def gate(**settings):
    return {"regressions": {"confirm": 10, **settings}, "pass_rate": {"min": 0.1}}


@pytest.fixture
def nightly(scripted):
    scripted.define(gates=gate())
    return scripted


def nights(project, *scripts, **options):
    """Runs that pass on their floor alone. The last is promoted."""
    results = [project.run(script, None, **options) for script in scripts]
    project.promote(results[-1])
    return results


def test_a_known_flaky_case_costs_one_call_and_a_steady_one_that_turns_shaky_is_caught(nightly):
    earlier = nights(nightly, ["a"], [], ["a"], [], [])
    result = nightly.run(["a."])
    assert (result.verdict, ids(result.flaky), result.confirmation.calls) == ("pass", ["c000"], 1)
    assert result.confirmation.history == [night.candidate.run_id for night in earlier]

    result = nightly.run([".", "a" * 4 + ".aaaaaaaaa" * 4])
    assert ids(result.regressions) == ["c001"]
    assert "passed 6 of the last 6 nights" in nightly.command("show", result.comparison_id).stdout
    trials = nightly.sql(
        f"SELECT list(trial ORDER BY trial) FROM confirmations WHERE comparison_id = '{result.comparison_id}'"
    )
    assert trials == [(list(range(1, result.confirmation.calls + 1)),)]
    assert nightly.sql(f"SELECT count(*) FROM history WHERE comparison_id = '{result.comparison_id}'") == [(6,)]

    # Later runs and promotions change nothing about it.
    nightly.promote(nightly.run([]))
    nightly.asked.clear()
    again = compare(nightly.suite, result.baseline.run_id, result.candidate.run_id, store=nightly.store)
    assert (again.comparison_id, nightly.asked) == (result.comparison_id, {})


def test_only_full_passing_runs_of_the_same_system_and_model_are_history(nightly):
    kept = nights(nightly, [], [], [])
    nightly.run(["a"])
    nightly.run([], limit=5)
    nightly.run([], system="old")
    nightly.run([], versions={"model": "small"})
    assert nightly.run([]).confirmation.history == [night.candidate.run_id for night in kept]
    nightly.define(gates=gate(history=0))
    assert nightly.run([]).confirmation.history == []


def test_a_regression_that_max_lets_through_is_counted_until_it_is_promoted(nightly):
    nightly.define(gates=gate(max=1))
    nights(nightly, [], [])
    for _ in range(3):
        result = nightly.run(["a"])
        assert (result.verdict, ids(result.regressions)) == ("pass", ["c000"])
    assert (result.regressions.cases[0].history.passed, result.regressions.cases[0].history.total) == (2, 2)
    nightly.promote(result)
    assert ids(nightly.run(["a", "a"]).regressions) == ["c001"]


def test_a_blocked_run_that_is_promoted_starts_a_new_history(nightly):
    nights(nightly, [], [])
    nightly.promote(nightly.run(["a"] * 10), force=True)
    result = nightly.run(["a"] * 10)
    assert (result.verdict, result.confirmation.history) == ("pass", [])


@pytest.mark.parametrize(("first", "verdict"), [(".", "fail"), (".a", "pass")])
def test_a_fix_is_guarded_from_its_first_night_and_a_lucky_pass_is_not(nightly, first, verdict):
    nights(nightly, ["a"], ["a"])
    nightly.promote(nightly.run([first]))
    assert nightly.run(["a"]).verdict == verdict


def test_history_alone_does_not_excuse_a_case_that_the_baseline_passes(nightly):
    nights(nightly, ["a"], ["a"], ["a"], [])
    assert ids(nightly.run(["a"]).regressions) == ["c000"]


def test_first_asks_are_held_against_the_history_where_the_baseline_was_unlucky(nightly):
    nights(nightly, [], [], [], [], [], [], [])
    result = nightly.run(["a."] * 5)
    assert (result.verdict, result.regressions.count) == ("fail", 5)
    assert "than in the earlier runs" in reason(result, "regressions")


def test_history_is_graded_with_todays_checks(nightly):
    nightly.define(checks=CHECKS[:1])
    nights(nightly, ["b"], ["b"], [])
    nightly.define(checks=CHECKS)
    (case,) = nightly.run(["b."]).flaky.cases
    assert (case.history.passed, case.history.total) == (1, 3)


def test_a_budget_that_runs_out_between_steps_leaves_the_suspect_unresolved(nightly):
    nights(nightly, [], [])
    nightly.define(gates=gate(max_calls=4))
    result = nightly.run(["a"])
    assert (result.verdict, result.confirmation.calls) == ("inconclusive", 2)
    assert "budget of 4 calls" in reason(result, "regressions")


def test_one_stored_trial_does_not_excuse_cases_that_now_fail_most_trials(nightly):
    nights(nightly, [])
    result = nightly.run(["a" * 9 + ".."] * 3)
    assert (result.verdict, len(ids(result.unresolved))) == ("inconclusive", 3)
    assert "run the baseline with --trials" in reason(result, "regressions")
