import pytest
from passline.lib.promptfoo.converting import convert
from passline.lib.suites.loading import load_suite

from support.services import public_data


@pytest.mark.parametrize(
    ("example", "cases", "systems", "checks"),
    [
        ("gpt-4o-vs-4o-mini", 15, 2, "cost latency contains rubric"),
        ("json-output", 2, 1, "is_json not_carried_over"),
        ("rag-eval", 2, 1, "contains factuality not_carried_over"),
        ("self-grading", 10, 2, "rubric not_carried_over"),
        ("separate-test-configs", 23, 3, "not_carried_over"),
        ("simple-csv", 4, 2, ""),
        ("simple-test", 5, 2, "equals icontains is_json rubric not_carried_over"),
    ],
)
def test_promptfoos_examples_become_suites(project, example, cases, systems, checks):
    made = convert(public_data("promptfoo") / example / "promptfooconfig.yaml")
    for name, text in made.files.items():
        project.write(name, text)
    file = load_suite(project.suite)
    assert (made.cases, len(file.systems), [check.name for check in file.suite.checks]) == (
        cases,
        systems,
        checks.split(),
    )
