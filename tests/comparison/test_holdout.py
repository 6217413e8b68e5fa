import json

from passline.flows import compare, dry_run

from support.project import yes_cases


def held_out(project):
    cases = yes_cases(2) + [
        {"id": f"hidden-{n}", "question": "hidden question", "answers": ["yes"], "split": "holdout", "critical": n == 0}
        for n in range(3)
    ]
    project.define(cases)
    project.record("old", {case["id"]: "yes" for case in cases})
    project.record("new", {case["id"]: "hidden answer" if case["id"] == "hidden-0" else "yes" for case in cases})
    return cases


def test_the_split_runs_only_when_asked_for_and_gives_totals_only(project):
    held_out(project)
    default = project.evaluate("new", "old")
    assert (default.verdict, default.candidate.cases, default.holdout) == ("pass", 2, None)

    result = project.evaluate("new", "old", splits=["holdout", "regression"], out=project.folder / "out")
    assert (result.verdict, result.regressions.count, result.holdout.cases, result.holdout.runs) == ("fail", 1, 3, 1)
    published = "".join(path.read_text() for path in (project.folder / "out").iterdir())
    assert not any(text in published for text in ("hidden-", "hidden question", "hidden answer"))


def test_reveals_are_recorded_and_later_reports_name_the_cases_to_move(project):
    cases = held_out(project)
    first = project.evaluate("new", "old", splits=["holdout"])
    revealed = compare.fn(
        project.suite, first.baseline.run_id, first.candidate.run_id, store=project.store, reveal=True
    )
    assert [case.id for case in revealed.regressions.cases] == ["hidden-0"]
    show = "show", first.candidate.run_id, "--case", "hidden-2", "--json"
    assert project.command(*show).returncode == 2
    assert (
        json.loads(project.command(*show, "--reveal", PASSLINE_USER="ci").stdout)["case"]["question"]
        == "hidden question"
    )
    assert project.sql("SELECT case_id FROM holdout_reveals WHERE revealed_by = 'ci'") == [("hidden-2",)]

    later = project.evaluate("old", splits=["holdout"])
    assert "The held-out split has been used for 2 runs." in later.notes
    assert "Held-out cases that have been seen, and should move to dev: hidden-0, hidden-2." in later.notes
    cases[2]["split"] = "dev"
    project.define(cases)
    assert project.evaluate("old").holdout.seen_ids == ["hidden-2"]


def test_a_dry_run_shows_no_held_out_case(project, endpoint):
    held_out(project)
    project.define(systems={"live": {"type": "http", "url": endpoint.url}})
    planned = dry_run.fn(project.suite, "live", store=project.store, splits=["holdout"]).candidate
    assert (planned.calls, planned.first_request) == (3, None)
