from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from passline.lib.comparison.rounds import Answers, Known, open_round
from passline.lib.statistics.exact import Counts, chance_of, chance_of_all
from passline.lib.statistics.nights import find_fall
from passline.schemas.gates import RegressionsGate
from scipy.stats import binomtest, fisher_exact

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
sides = st.integers(1, 12).flatmap(lambda trials: st.tuples(st.integers(0, trials), st.just(trials)))
counts = st.builds(lambda before, now: Counts(*before, *now), sides, sides)


@seeded
@given(counts)
def test_one_case_gets_fishers_test(case):
    table = [
        [case.passes, case.trials - case.passes],
        [case.baseline_passes, case.baseline_trials - case.baseline_passes],
    ]
    assert chance_of(case) == pytest.approx(fisher_exact(table, "less").pvalue) == chance_of_all({case: 1})


@pytest.mark.parametrize(("worse", "better"), [(10, 0), (30, 12), (2600, 2450)])
def test_single_trials_get_the_sign_test(worse, better):
    cases = {Counts(1, 1, 0, 1): worse, Counts(0, 1, 1, 1): better, Counts(1, 1, 1, 1): 50}
    assert chance_of_all(cases) == pytest.approx(binomtest(better, worse + better, alternative="less").pvalue, rel=0.01)


@seeded
@given(st.lists(counts, max_size=12), counts.filter(lambda case: case.passes))
def test_a_further_failure_never_makes_a_drop_look_more_like_chance(others, case):
    worse = case._replace(passes=case.passes - 1)
    assert chance_of_all(Counter([*others, worse])) <= chance_of_all(Counter([*others, case])) + 1e-12


@seeded
@given(
    st.sampled_from(["fresh", "stored", "history"]),
    st.integers(1, 12),
    st.integers(0, 3000),
    st.sampled_from([1, 3, 10]),
    sides,
    st.integers(0, 300),
)
def test_a_case_that_the_baseline_passes_is_never_flaky_until_it_passes(
    yardstick, confirm, budget, trials, past, others
):
    record = (past[0] + trials, past[1] + trials) if yardstick == "history" else None
    known = [Known(str(number), True, Counts(trials, trials, 0, 1), record) for number in range(others + 1)]
    round = open_round(("a", "b"), RegressionsGate(confirm=confirm, max_calls=budget), yardstick, trials, known)
    while step := round.next_step():
        right = {id: Answers(step.trials, step.trials) for id in step.case_ids}
        now = {id: Answers(0 if id == "0" else step.trials, step.trials) for id in step.case_ids}
        round = round.after(step, {"baseline": right if yardstick == "fresh" else {}, "candidate": now})
    assert round.findings()[0]["0"] != "flaky"
    assert sum(len(step.case_ids) * step.trials * len(round.sides) for step in round.steps) <= budget


def simulated(chances):
    passes = np.random.default_rng(0).binomial(1, np.tile(chances, (200, 1))).astype(np.int32)
    return find_fall(passes, np.ones_like(passes))


def test_a_slide_too_slow_for_any_one_night_is_found_unless_it_is_over():
    sliding = np.linspace(0.8, 0.68, 31)
    assert simulated(sliding).kind == "slide"
    assert simulated([*sliding[:-1], 0.9]) is None
    assert simulated([0.8] * 31) is None


def test_a_bad_night_is_judged_by_how_much_nights_differ():
    assert simulated([0.8] * 30 + [0.62]).kind == "drop"
    assert simulated([0.95, 0.65] * 15 + [0.62]) is None
