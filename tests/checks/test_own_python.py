"""The `python` check."""

import json

import pytest
from passline.lib.checks.grader import Grader
from passline.lib.checks.preparations.own_query import COLUMNS
from passline.lib.suites.loading import load_suite
from passline.schemas.errors import InputError

from support.grading import assert_outcomes, grade, grade_all
from support.project import yes_cases

EVALUATES = "import os, sys, time, re, decimal\ndef check(row):\n    return eval(row['answer'])\n"


def own(project, source, **settings):
    project.write("checks.py", source)
    return {"type": "python", "function": "checks:check", "path": str(project.folder), **settings}


def test_only_true_or_a_high_enough_score_passes(project):
    results = {
        "pass": ["(True)", "(0.5)", "decimal.Decimal('0.7')", "dict(passed=True)",
                 "dict(passed=True, score=1)", "print('x') or True"],
        "fail": ["(False)", "(0)", "dict(passed=False, score=1)", "dict(passed=True, score=0.1)"],
        "not_applicable": ["dict(applies=False)"],
        "error": ["None", "float('nan')", "float('inf')", "(2)", "(-1)", "str('true')", "[True]",
                  "dict()", "dict(passed=1)", "object()",
                  "dict(passed=None, score=1)", "dict(pased=False, score=1)", "dict(score=True)",
                  "dict(score='1')", "1 / 0", "sys.exit(0)",
                  "dict(passed=True, score=float('nan'))", "dict(applies=0)", "(True for _ in 'a')", "chr(0xd800)"],
    }  # fmt: skip
    table = [({}, text, outcome) for outcome, texts in results.items() for text in texts]
    table += [
        ({}, "dict(passed=False, reason='too curt')", "fail", "too curt"),
        ({}, "row['x']", "error", "KeyError", "checks.py, line 3"),
    ]
    assert_outcomes(own(project, EVALUATES, min=0.5), [*table, ({}, None, "skipped")])


def test_a_bare_score_needs_a_min_to_decide(project):
    check = own(project, EVALUATES)
    assert_outcomes(check, [({}, "(0)", "scored")])
    assert_outcomes(check, [({}, "(0)", "error", "set min"), ({}, "(True)", "pass")])


def test_a_hang_or_a_crash_is_an_error_for_that_output_alone(project):
    lost = {
        "time.sleep(60)": "took over 0.5 s",
        "re.match(r'(a+)+$', 'a' * 60 + '!')": "took over",
        "os._exit(0)": "status 0",
    }
    lost["os.kill(os.getpid(), 9)"] = "signal 9"
    table = [row for text, why in lost.items() for row in (({}, text, "error", why), ({}, "(True)", "pass"))]
    assert_outcomes(own(project, EVALUATES, timeout_s=0.5), table)


def test_a_function_that_keeps_crashing_is_given_up(project):
    graded = grade_all([own(project, EVALUATES)], [({}, "os._exit(1)")] * 50)
    assert sum("given up" in grades["python"]["reason"] for grades in graded) == 45
    assert {grades["python"]["outcome"] for grades in graded} == {"error"}


def test_the_function_gets_the_columns_of_a_sql_check_with_json_parsed(project):
    source = "import json\nasync def check(row, to):\n    json.dump(row, open(to, 'w'))\n    return True\n"
    output = {"answer": "é\n\u2028", "tool_calls": [{"name": "pay", "arguments": {"sum": 1}}]}
    labels = {"expected": {"n": [1]}, "vars": {"a": 1}, "tags": ["t"]}

    assert grade(own(project, source, params={"to": "row.json"}), labels, output)["outcome"] == "pass"

    row = json.loads((project.folder / "row.json").read_text())
    assert list(row) == COLUMNS.names
    assert {name: row[name] for name in labels} == labels
    assert (row["value"], row["answer"], row["tool_calls"][0]["arguments"]) == (output, output["answer"], {"sum": 1})


def test_the_version_follows_every_module_that_the_function_imports(project):
    project.define(checks=[{"type": "python", "function": "checks:check"}])
    files = {
        "checks.py": "import eager, runpy\nrunpy.run_path('by_file.py')\n"
        "def check(row):\n    from rules import lazy\n    return True\n",
        "eager.py": "",
        "by_file.py": "",
        "rules/lazy.py": "from . import deep\n",
        "rules/deep.py": "",
        "unused.py": "",
    }
    for name, source in files.items():
        project.write(name, source)
    versions = [Grader(load_suite(project.suite).suite).version]
    for name, source in files.items():
        project.write(name, source + "x = 1\n")
        versions.append(Grader(load_suite(project.suite).suite).version)

    assert len(set(versions[:-1])) == len(files)
    assert versions[-1] == versions[-2]


def test_a_module_that_the_version_cannot_see_is_not_run(project):
    project.write("hidden.py", "OK = True")
    check = own(project, "def check(row):\n    return __import__('hid' + 'den').OK\n")
    assert_outcomes(check, [({}, "a", "error", "needs an import statement")])


def test_editing_the_function_regrades_with_no_call_and_a_lost_verdict_never_passes(project):
    project.define(yes_cases(2), checks=[own(project, "def check(row):\n    return row['answer'] == 'yes' or 0\n")])
    project.record("old", {"c000": "yes", "c001": "yes"})
    project.record("new", {"c000": "no", "c001": "no"})
    project.define(checks=[{"type": "python", "function": "checks:check"}, {"type": "regex", "pattern": "o|y"}])
    first = project.evaluate("new", "old")
    project.write("checks.py", "def check(row):\n    return row['answer'] == 'yes'\n")

    done = project.command("compare", "suite.yaml", first.baseline.run_id, first.candidate.run_id)

    assert (first.verdict, done.returncode) == ("inconclusive", 1), done.stderr
    assert project.sql("SELECT count(*) FROM runs") == [(2,)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def check(row:", r"SyntaxError.*checks.py, line 1"),
        ("def other(row): pass", "no attribute 'check'"),
        ("def check(row, limit): pass", "limit"),
        ("import os; os._exit(3)", "status 3"),
    ],
)
def test_a_function_that_cannot_be_called_is_refused_before_any_call(project, source, cause):
    with pytest.raises(InputError, match=cause):
        grade(own(project, source), {}, "a")


def test_on_a_worker_the_function_must_be_under_the_root(project, tmp_path_factory, monkeypatch):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "checks.py").write_text(EVALUATES)
    (project.folder / "checks.py").symlink_to(outside / "checks.py")
    monkeypatch.setenv("PASSLINE_SUITE_ROOT", str(project.folder))
    for settings in ({}, {"path": str(outside)}):
        project.define(checks=[{"type": "python", "function": "checks:check", **settings}])
        with pytest.raises(InputError, match="leads outside"):
            load_suite(project.suite, confined=True)


def test_a_program_that_the_function_writes_may_be_run(project):
    source = "import runpy, time\ndef check(row):\n    time.sleep(0.02)\n"
    source += "    print(row['answer'], file=open('made.py', 'w'), flush=True)\n"
    check = own(project, source + "    return runpy.run_path('made.py')['ok']\n")
    assert_outcomes(check, [({}, "ok = True", "pass"), ({}, "ok = False", "fail")])
