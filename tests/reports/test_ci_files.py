"""report.md and junit.xml, as their readers parse them."""

from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from support.project import yes_cases

_LENIENT = {"regressions": {"max": 1}}
# Attributes and children that junit-10.xsd, of Jenkins' xUnit plugin, accepts.
_JENKINS_ALLOWS = {
    "testsuites": ("name time tests failures errors", "testsuite"),
    "testsuite": ("name time tests failures errors skipped timestamp", "properties testcase"),
    "properties": ("", "property"),
    "property": ("name value", ""),
    "testcase": ("name classname time", "failure error skipped system-out"),
    "system-out": ("", ""),
    **dict.fromkeys(("failure", "error", "skipped"), ("type message", "")),
}


def results(xml):
    """Each test's result by its name, once the counters are seen to agree."""
    root = ElementTree.fromstring(xml.encode())
    for element in root.iter():
        attributes, children = _JENKINS_ALLOWS[element.tag]
        assert set(element.attrib) <= set(attributes.split())
        assert {child.tag for child in element} <= set(children.split())
    for suite in (root, *root):
        for counter, tag in {
            "tests": "testcase",
            "failures": "failure",
            "errors": "error",
            "skipped": "skipped",
        }.items():
            if (suite, counter) != (root, "skipped"):
                assert int(suite.get(counter)) == len(suite.findall(f".//{tag}"))
    return {
        test.get("name"): next((child.tag for child in test if child.tag != "system-out"), "passed")
        for test in root.iter("testcase")
    }


@pytest.mark.parametrize(
    ("gates", "verdict", "expected"),
    [
        ({}, "fail", {"regressions": "failure", "c001": "failure"}),
        (_LENIENT, "pass", {"regressions": "passed", "c001": "skipped"}),
        (
            _LENIENT | {"latency_p95_ms": {"max": 100}},
            "inconclusive",
            {"regressions": "passed", "latency_p95_ms": "error", "c001": "skipped"},
        ),
        (
            _LENIENT | {"checks": {"exact_match": {"min": 0.9}}},
            "fail",
            {"regressions": "passed", "checks.exact_match": "failure", "c001": "skipped"},
        ),
    ],
)
def test_junit_is_red_exactly_when_the_verdict_is_not_pass(project, publish, gates, verdict, expected):
    project.define(yes_cases(4), gates=gates)
    project.record("old", {"c000": "yes", "c001": "yes", "c002": "no", "c003": "no"})
    project.record("new", {"c000": "yes", "c001": "no", "c002": "no", "c003": "yes"})
    published = publish(project, "new", "old")

    assert published.comparison.verdict == verdict
    assert results(published.xml) == {"c000": "passed", "c002": "skipped", "c003": "passed"} | expected
    assert verdict.upper() in published.md.splitlines()[0]


def test_junit_is_valid_whatever_the_outputs_hold(hostile):
    assert list(results(hostile.xml).values()) == ["failure"] * 4
    assert "\\x1b[31m" in hostile.xml and "\x1b" not in hostile.xml


def test_data_in_the_markdown_is_only_ever_code(hostile):
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(hostile.md)
    inline = [token for block in blocks for token in block.children or []]
    prose = " ".join(token.content for token in inline if token.type == "text")

    assert {token.type for token in inline} <= {"text", "code_inline", "strong_open", "strong_close", "softbreak"}
    assert not [block for block in blocks if block.type in ("html_block", "fence", "code_block")]
    assert not [live for live in ("@", "#", "<", "www.", "http", ":tada:", "$", "bold", "`") if live in prose]
    assert [block.type for block in blocks].count("heading_open") == 2
    assert any("@octocat" in token.content for token in inline) and "\x1b" not in hostile.md


def test_the_markdown_gives_counts_abstentions_and_the_detectable_drop(blocked):
    now = blocked.comparison.candidate
    missed = now.abstentions.missed

    assert f"{now.passed}/{now.cases} ({now.passed / now.cases:.1%})" in blocked.md
    assert f"{missed.count}/{missed.total}" in next(
        row for row in blocked.md.splitlines() if "Missed abstentions" in row
    )
    assert f"a drop of about {blocked.comparison.differences.pass_rate.detectable_drop * 100:.1f} points" in blocked.md
    assert "index `2026` → `2025`" in blocked.md
