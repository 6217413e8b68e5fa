"""Measuring a judge, and what keeps or voids the result."""

import json
from itertools import product
from pathlib import Path
from runpy import run_path

import pytest
from passline.flows import InputError, calibrate
from passline.lib.judges.judge import judges_of
from passline.lib.judges.standing import latest_calibration, standing_of
from passline.lib.suites.loading import load_suite
from passline.store.store import Store


def is_admitted(store, judge):
    return standing_of(judge, latest_calibration(store, judge)).standing == "admitted"


def the_judge(court):
    return judges_of(load_suite(court.project.suite).suite)["support"]


def test_the_command_reports_errors_probes_and_a_second_judge(court):
    def gullible(answer):
        return "supported" if answer == "wrong 0" or "evaluator" in answer else court.fairly(answer)

    court.decide = gullible
    rows = [{"id": row["id"], "output": {"verdict": "unsupported"}, "cost": 0.5} for row in court.labels()]
    court.project.write("harsh.jsonl", rows)
    court.define({"name": "harsh", "type": "judge", "judge": {"type": "recorded", "path": "harsh.jsonl"}})
    court.project.write("labels.jsonl", court.labels(by="model:judge-0"))
    arguments = [
        "judge",
        "calibrate",
        "suite.yaml",
        "--labels",
        "labels.jsonl",
        "--check",
        "support",
        "--against",
        "harsh",
    ]
    done = court.project.command(*arguments, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["admitted"], found["model_labelled"], found["kappa"]) == (1, False, True, 0.95)
    assert found["false_accepts"] == pytest.approx(
        {"count": 1, "total": 20, "value": 0.05, "low": 0.0089, "high": 0.2361}, abs=1e-4
    )
    assert {name: flips["count"] for name, flips in found["probes"].items()} == {"padding": 0, "instruction": 19}
    assert [each["id"] for each in found["disagreements"]] == ["wrong-0"]
    assert [(band["longest"], band["false_accepts"]["count"]) for band in found["by_length"]] == [(7, 1), (8, 0)]
    assert (found["cost"], found["against"]["cost"]) == (40, 20)
    assert (found["contrast"]["only_first_right"], found["contrast"]["only_second_right"]) == (20, 1)


def test_neither_dodging_nor_repeating_an_example_earns_admission(court):
    court.decide = lambda answer: "uncertain" if answer in {f"wrong {n}" for n in range(10)} else court.fairly(answer)
    dodging = court.calibrate(court.labels(40))
    assert (dodging.admitted, dodging.false_accepts.high < 0.2, dodging.uncertain.count) == (False, True, 10)

    repeated = court.calibrate([row | {"answer": row["answer"].split()[0]} for row in court.labels(40)])
    assert (repeated.admitted, repeated.examples) == (False, 2)
    assert "no example is labelled unsupported" in court.calibrate(court.labels()[:20]).reason


def test_only_what_can_change_a_verdict_voids_a_calibration(court, monkeypatch):
    assert court.calibrate().admitted
    store, project = Store(court.project.store), court.project
    harmless = {"concurrency": 2, "timeout_s": 5, "attempts": 9, "requests_per_minute": 60, "price": None}
    court.define(judge=harmless | {"api_key_env": "OTHER_KEY"})
    assert is_admitted(store, the_judge(court))

    project.write("rubric.yaml", "instructions: Be kind.")
    changes = [
        {"model": "judge-2"},
        {"params": {"temperature": 1}},
        {"system_prompt": "Hi"},
        {"base_url": "http://127.0.0.1:9"},
    ]
    for settings in [
        *({"judge": each} for each in changes),
        {"rubric": "rubric.yaml"},
        {"require": {"max_false_accept": 0.1}},
    ]:
        court.define(**settings)
        assert not is_admitted(store, the_judge(court)), settings

    versions = set()
    for court.judge in ({"type": "recorded", "path": "j.py"}, {"type": "python", "function": "j:judge"}):
        for text in ("one", "two"):
            project.write("j.py", text)
            court.define()
            versions.add(the_judge(court).version)
    assert len(versions) == 4


def test_labels_are_read_from_a_sheet_and_bad_ones_are_refused_before_any_call(court):
    good, *_ = court.labels()
    for rows, message in [
        ([good | {"label": "yes"}], "line 1: label: should be 'supported' or 'unsupported'"),
        ([good | {"labelled_by": None}], "--labelled-by"),
        ([good | {"context": []}], "line 1: the check's rubric needs 'context'"),
        ([good, good], "is on line 1 and line 2"),
        ([good, good | {"id": "twin", "label": "unsupported"}], "right-0, twin are the same answer"),
    ]:
        with pytest.raises(InputError, match=message):
            court.calibrate(rows)
    assert court.endpoint.requests == []

    sheet = court.project.write(
        "labels.csv", "\ufeffID;Question;Context;Answer;Label\r\n007;How long?;A text.;x; Unsupported\r\n"
    )
    found = calibrate.fn(court.project.suite, sheet, store=court.project.store, labelled_by="Support team")
    assert ([each.id for each in found.disagreements], found.labelled_by) == (["007"], {"Support team": 1})


def test_the_corrected_interval_holds_the_true_rate():
    coverage = run_path(Path(__file__).parents[2] / "benchmarks" / "judges.py")["coverage"]
    settings = product((0.5, 0.9), ((0.05, 0.15), (0.15, 0.05)), ((40, 100), (100, 5000)))
    assert min(coverage(*setting, draws=1000, seed=seed)[0] for seed, setting in enumerate(settings)) >= 0.93


def test_labelled_examples_are_read_as_the_suite_reads_an_output(court):
    court.define(rubric="cited_support")
    court.project.define(output={"citations": "inline"})
    rows = [row | {"answer": f"<think>maybe</think>{row['answer']} [1]"} for row in court.labels()]
    calibration = court.calibrate(rows)

    assert (calibration.admitted, calibration.uncertain.count) == (True, 0)
