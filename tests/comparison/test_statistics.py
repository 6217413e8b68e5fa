import random

import pytest
from passline.lib.statistics.confirmation import Suspect, find_regressed, too_poor_to_clear
from passline.lib.statistics.intervals import PairedSums, rate
from passline.lib.statistics.margins import cases_to_settle, drop_verdict
from scipy import stats


def paired(worse, better, cases):
    changed, net = worse + better, better - worse
    return PairedSums(clusters=cases, m=cases, mm=cases, s=net, ss=changed, sm=net)


def test_rates_have_wilsons_interval():
    assert (rate(9, 10).low, rate(9, 10).high) == pytest.approx((0.596, 0.982), abs=5e-4)
    for count, total in [(0, 3), (3, 3), (1, 1000), (500, 1000)]:
        expected = stats.binomtest(count, total).proportion_ci(method="wilson")
        assert (rate(count, total).low, rate(count, total).high) == pytest.approx(tuple(expected))
    assert rate(0, 0).value is None


def test_a_large_samples_paired_interval_is_the_paired_t_interval():
    differences = [-1] * 900 + [1] * 1300 + [0] * 9800
    expected = stats.ttest_1samp(differences, 0).confidence_interval()
    assert paired(900, 1300, 12_000).interval() == pytest.approx(tuple(expected), abs=1e-5)


def test_many_slices_need_more_evidence_to_fail():
    assert [drop_verdict(paired(8, 0, 100), 0.02, slices) for slices in (1, 30)] == ["fail", "inconclusive"]


def test_the_advised_number_of_cases_would_settle_it():
    advised = cases_to_settle(paired(5, 5, 100), 0.02)
    assert drop_verdict(paired(5, 5, 100).scaled(advised * 1.05 / 100), 0.02) == "pass"
    assert drop_verdict(paired(5, 5, 100).scaled(advised * 0.8 / 100), 0.02) == "inconclusive"


def test_a_drop_of_the_detectable_size_is_found_four_times_in_five():
    chance, cases = random.Random(1), 500
    drop = paired(10, 10, cases).difference().detectable_drop

    def found():
        draws = [chance.random() for _ in range(cases)]
        return (
            paired(sum(draw < 0.02 + drop for draw in draws), sum(draw > 0.98 for draw in draws), cases).interval()[1]
            < 0
        )

    assert 0.75 < sum(found() for _ in range(400)) / 400 < 0.9


def test_one_suspect_is_decided_by_fishers_test():
    for before in range(11):
        for now in range(11):
            p_value = stats.fisher_exact([[now, 10 - now], [before, 10 - before]], alternative="less").pvalue
            findings, _ = find_regressed([Suspect(before, 10, now, 10)], baseline_is_stored=False)
            assert findings == ["regression" if p_value <= 0.01 else "flaky"]


def test_a_broken_case_does_not_take_flaky_ones_with_it():
    findings, broad = find_regressed([Suspect(10, 10, 0, 10), Suspect(8, 10, 6, 10)], baseline_is_stored=False)
    assert (findings, broad) == (["regression", "flaky"], False)


def test_suspects_that_never_failed_and_now_mostly_do_are_not_cleared_unless_they_are_a_few_among_flaky_ones():
    poor = {"a": Suspect(1, 1, 2, 10), "b": Suspect(1, 1, 10, 40, record=(3, 3))}
    flaky = {"c": Suspect(1, 1, 6, 10), "d": Suspect(1, 1, 1, 10, record=(2, 3))}
    assert too_poor_to_clear(poor) == ["a", "b"]
    assert too_poor_to_clear(poor | flaky) == too_poor_to_clear({"a": poor["a"]}) == []
