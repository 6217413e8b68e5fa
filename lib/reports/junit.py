"""junit.xml, which is red exactly when the verdict is not `pass`."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...schemas.results import MAX_LISTED_CASES, ListedCase
from ..display.text import one_line
from ..judges.figures import judge_rows, preference_rows
from .figures import trials_passed
from .outline import Group, Outline
from .records import Records

# Most readers take a skipped test for a good one, so an inconclusive gate is an error.
_RESULTS = {"fail": "failure", "inconclusive": "error"}
_COUNTERS = {"failure": "failures", "error": "errors", "skipped": "skipped"}
_FINDINGS_SHOWN = 5
_CASES_BYTES = 3_000_000


def render_junit(records: Records, outline: Outline) -> str:
    comparison = outline.comparison
    root = Element("testsuites", name=comparison.suite)
    started = comparison.created_at.strftime("%Y-%m-%dT%H:%M:%S")
    gates, cases = (
        SubElement(root, "testsuite", name=f"{comparison.suite}.{part}", timestamp=started)
        for part in ("gates", "cases")
    )
    properties = SubElement(gates, "properties")
    for name in ("verdict", "comparison_id"):
        SubElement(properties, "property", name=name, value=getattr(comparison, name))
    for number, warning in enumerate(comparison.warnings[:20], 1):
        SubElement(properties, "property", name=f"warning {number}", value=one_line(warning, 1000))
    for label, (cell,) in judge_rows([comparison.candidate]):
        SubElement(properties, "property", name=label, value=one_line(cell, 300))
    for name, preference in comparison.preferences.items():
        for label, cell in preference_rows(preference):
            SubElement(properties, "property", name=f"preference {name}: {label}", value=one_line(cell, 300))
    for gate in comparison.gates:
        test, reason = _test(gates, gate.name), one_line(gate.reason, 1000)
        if result := _RESULTS.get(gate.verdict):
            SubElement(test, result, type=gate.verdict, message=reason).text = reason
        else:
            SubElement(test, "system-out").text = reason
    _add_cases(cases, outline)
    for id in _passing_ids(records):
        _test(cases, id)
    for element in (root, gates, cases):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for tag, counter in _COUNTERS.items():
            element.set(counter, str(len(element.findall(f".//{tag}"))))
    del root.attrib["skipped"]  # Jenkins' schema has it only on a suite
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=one_line(name, 200), time="0")


def _add_cases(suite: Element, outline: Outline) -> None:
    room = _CASES_BYTES
    for group in outline.groups:
        result = "failure" if _blocks(group, outline) else "skipped"
        for case in group.cases if group.kind != "fix" else []:
            test = _test(suite, case.id)
            message = one_line(f"{group.title}: {', '.join(case.checks)}", 300)
            SubElement(test, result, message=message).text = _details(case)
            room -= len(tostring(test))
            if room < 0:
                return


def _blocks(group: Group, outline: Outline) -> bool:
    """A case is red only where its kind is what a failed gate counts. Those that the gates allow are skipped."""
    failed = {gate.name for gate in outline.comparison.gates if gate.verdict == "fail"}
    if (group.kind == "regression" and "regressions" in failed) or (group.kind == "worsened" and "worsened" in failed):
        return True
    return "pass_rate" in failed and group.kind == ("regression" if outline.comparison.baseline else "failure")


def _details(case: ListedCase) -> str:
    lines = [trials_passed(case)]
    for finding in case.findings[:_FINDINGS_SHOWN]:
        lines.append(f"{finding.check}: {finding.reason or 'failed'}")
        if finding.expected is not None and finding.actual is not None:
            lines += [f"  expected {finding.expected}", f"  actual   {finding.actual}"]
    return "\n".join(one_line(text, 300) for text in lines if text)


def _passing_ids(records: Records) -> list[str]:
    rows = records.space.run(
        f"""
        SELECT case_id FROM cases
        SEMI JOIN (
            SELECT case_id FROM grades WHERE run_id = $run GROUP BY case_id HAVING {records.outcome} = 'pass'
        ) USING (case_id)
        ANTI JOIN (FROM changes WHERE change <> 'fix') USING (case_id)
        WHERE {records.may_show} ORDER BY case_id LIMIT {MAX_LISTED_CASES}
        """,
        run=records.comparison.candidate.run_id,
    )
    return [id for (id,) in rows]
