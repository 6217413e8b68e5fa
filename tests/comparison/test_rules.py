"""The rules of docs/decision.md, over generated runs, gates and baselines. PASSLINE_EXAMPLES=200 looks further."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from passline.schemas.errors import RunStopped

from support.scripted import CHECKS, Scripted, cases, gates

whole_runs = settings(
    max_examples=int(os.environ.get("PASSLINE_EXAMPLES", "3")),
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)

baselines = st.sampled_from(["history", "fresh", "stored", "promoted"])
confirms = st.sampled_from([10, 0])
trial_counts = st.sampled_from([1, 2, 3])
# A case's answers before and now. None of these has improved.
bystanders = st.lists(
    st.sampled_from(
        [(".", "."), ("a", "a"), (".", "b."), ("b", "x"), ("a", "!"), (".a", "a"), (".", "a"), (".", "!.")]
    ),
    max_size=8,
)
# Ways in which many cases get worse on their first asks, each of which has an excuse.
hidden_drops = st.sampled_from([(".", "aaa."), (".", "!!!."), ("a", "x"), ("b", "!"), ("..a", "a")])


@pytest.fixture
def release(tmp_path_factory, endpoint):
    def evaluated(pairs, baseline, gate_settings, trials=1, edit=None, checks=CHECKS, labels=None, **options):
        # The first case always passes, so that neither side looks like an outage or a blind baseline.
        before, now = zip((".", "."), *pairs, strict=True)
        project = Scripted(tmp_path_factory.mktemp("rule"), endpoint, len(now), checks=checks)
        project.define(labels or cases(len(now)), gates={"pass_rate": {"min": 0.001}})
        against = {"fresh": "old", "stored": None}.get(baseline, "promoted")
        if baseline != "fresh":
            for _ in range(3 if baseline == "history" else 1):
                stored = project.run(before, None, trials=trials)
            project.promote(stored, force=True)
            against = against or stored.candidate.run_id
        project.define(gates=gate_settings, **edit or {})
        return project.run(now, against, old=before, trials=trials, **options)

    return evaluated


def verdict_of(release, *arguments):
    try:
        return release(*arguments).verdict
    except RunStopped:
        return None


@whole_runs
@given(hidden_drops, st.integers(10, 14), bystanders, baselines, confirms, trial_counts, st.integers(0, 3))
def test_no_excuse_hides_a_drop_in_the_first_asks(release, drop, size, others, baseline, confirm, trials, allowed):
    limits = {"regressions": {"confirm": confirm, "max": allowed}}
    assert verdict_of(release, [drop] * size + others, baseline, limits, trials) != "pass"


@whole_runs
@given(st.sampled_from(["a", "x", "a."]), st.integers(1, 12), st.integers(0, 2), baselines, confirms)
def test_as_many_regressions_as_the_suite_allows_pass(release, now, size, spare, baseline, confirm):
    limits = {"regressions": {"confirm": confirm, "max": size + spare}}
    assert release([(".", now)] * size, baseline, limits).verdict == "pass"


@whole_runs
@given(st.sampled_from([".", "..a."]), st.sampled_from("ax!"), bystanders, baselines, confirms, trial_counts)
def test_no_further_failure_or_evidence_clears_a_case_that_never_passes_now(
    release, before, now, others, baseline, confirm, trials
):
    limits = {"regressions": {"confirm": confirm}}
    assert verdict_of(release, [(before, now), *others], baseline, limits, trials) != "pass"


@whole_runs
@given(
    st.sampled_from(
        [{"type": "recall"}, {"type": "token_f1", "min": 0}, {"type": "access"}, {"type": "required_facts"}]
    ),
    baselines,
    confirms,
    trial_counts,
)
def test_a_critical_gate_that_could_not_have_failed_does_not_pass(release, idle, baseline, confirm, trials):
    checks = [*CHECKS, idle | {"critical": True}]
    result = release([(".", ".")], baseline, {"regressions": {"confirm": confirm}}, trials, checks=checks)
    assert gates(result)["critical"] == "inconclusive"


IDLE = {
    "gates.pass_rate.min": {"pass_rate": {"min": 0}},
    "gates.checks.a.max_drop": {"checks": {"a": {"max_drop": 1}}},
    "gates.error_rate": {"error_rate": {"max": 1}},
    "gates.retry_rate": {"retry_rate": {"max": 0.1}},
    "gates.regressions.history": {"regressions": {"history": 5}},
    "gates.worsened.max": {"worsened": {"max": 9}},
}


@whole_runs
@given(st.sets(st.sampled_from(sorted(IDLE))), baselines)
def test_each_setting_with_no_effect_is_reported(release, chosen, baseline):
    limits = {name: gate for place in sorted(chosen) for name, gate in IDLE[place].items()}
    result = release([("a", "a"), (".", ".")], baseline, limits)
    assert {warning.split()[0] for warning in result.warnings} == chosen


EDITS = {
    "kept": {},
    "cases_removed": None,
    "cases_moved": {"split": "holdout"},
    "cases_reworded": {"question": "another"},
    "cases_relabelled": {"expected": {"a": 1, "b": 1, "c": 1}},
}


@whole_runs
@given(
    st.lists(st.tuples(st.sampled_from(sorted(EDITS)), st.booleans()), min_size=1, max_size=6),
    st.sampled_from(["kept", "checks_removed", "checks_changed"]),
    st.booleans(),
    baselines.filter(lambda baseline: baseline != "fresh"),
    st.sampled_from([None, None, "agreed"]),
)
def test_what_the_suite_lost_is_named_and_needs_a_yes_if_critical(
    release, fates, fate_of_b, b_is_critical, baseline, yes
):
    first, *rest = cases(len(fates) + 1)
    then = [case | {"critical": critical} for case, (_, critical) in zip(rest, fates, strict=True)]
    now = [case | EDITS[fate] for case, (fate, _) in zip(then, fates, strict=True) if fate != "cases_removed"]
    b = CHECKS[1] | {"critical": b_is_critical}
    b_now = {"kept": [b], "checks_removed": [], "checks_changed": [b | {"expected": "$.a"}]}[fate_of_b]
    edit = {"cases": [first, *now], "checks": [CHECKS[0], *b_now]}
    result = release(
        [(".", ".")] * len(fates), baseline, {}, 1, edit, [CHECKS[0], b], [first, *then], accept_changes=yes
    )

    lost = [(fate, case["id"], critical) for case, (fate, critical) in zip(then, fates, strict=True)]
    lost = [each for each in [*lost, (fate_of_b, "b", b_is_critical)] if each[0] != "kept"]
    found = result.suite_changes.losses() if result.suite_changes else {}
    assert {(kind, name) for kind, each in found.items() for name in each.names} == {each[:2] for each in lost}
    assert sum(each.count for each in found.values()) == len(lost)
    assert result.verdict == ("inconclusive" if not yes and any(each[2] for each in lost) else "pass")


@whole_runs
@given(bystanders, baselines, st.sampled_from([1, 2, None]))
def test_a_partial_verdict_says_so_in_every_report(release, tmp_path, others, baseline, limit):
    result = release([(".", ".")] * 2 + others, baseline, {}, limit=limit, out=tmp_path)
    said = {"This is a partial run" in Path(report).read_text() for report in tmp_path.iterdir()}
    assert said == {result.candidate.partial} == {limit is not None}
