"""A model's calls, from the endpoint to the reports and the views."""

from support.calls import call, calls, made
from support.endpoint import completion


def test_a_wrong_call_is_named_unless_held_out_and_a_turns_labels_are_corrected_with_no_call(project, endpoint):
    def reply(request):
        last = request.body["messages"][-1]
        if last["role"] == "tool" or last["content"] == "Hi.":
            return completion("Hello, it is done.")
        return completion(None, "tool_calls", tool_calls=calls("refund", order=last["content"])["tool_calls"])

    def cases(greeting):
        talk = {"turns": [{"say": "Hi.", "required_facts": [greeting]}, "8"], "tool_results": {"refund": "ok"}}
        right = {"expected_tools": [call("refund", order="7")]}
        return [{"id": "talk", **talk, **right}, {"id": "unseen", "question": "kept-back", "split": "holdout", **right}]

    endpoint.reply = reply
    systems = {"live": {"type": "openai", "base_url": endpoint.url, "model": "m", "tools": [{"name": "refund"}]}}
    project.define(cases("hello"), systems, checks=[{"type": "tool_calls"}, {"type": "required_facts"}])
    both = ("--split", "regression", "--split", "holdout")
    printed = project.command("run", "suite.yaml", "--candidate", "live", *both, "--out", "out").stdout

    reports = printed + "".join(path.read_text() for path in (project.folder / "out").iterdir())
    assert "a tool call was missing, wrong" in reports
    assert "calls refund (turn 2, step 1) with order" in reports
    assert "kept-back" not in reports

    asked = len(endpoint.requests)
    project.define(cases("welcome"))
    project.command("grade", "suite.yaml", project.sql("SELECT run_id FROM runs")[0][0])

    assert len(endpoint.requests) == asked
    assert project.sql("SELECT reason FROM grades WHERE check_name = 'required_facts' AND outcome = 'fail'") == [
        ('turn 1: does not state "welcome"',)
    ]
    assert project.sql("SELECT * EXCLUDE (run_id, suite) FROM tool_calls ORDER BY 1") == [
        ("talk", 1, 2, 1, "refund", '{"order":"8"}', "ok"),
        ("unseen", 1, 1, 1, "refund", '{"order":"kept-back"}', None),
    ]


def test_tool_labels_that_no_check_reads_leave_the_critical_gate_inconclusive(project):
    fact, reply = {"required_facts": ["done"]}, made("refund")
    cases = [
        {"id": "turn", "turns": [{"say": "Hi.", "forbidden_tools": ["refund"]}], **fact},
        {"id": "case", "question": "a", "forbidden_tools": ["refund"], "expected_tools": [], **fact},
        {"id": "critical", "question": "b", "forbidden_tools": [], "expected_tools": [], "critical": True, **fact},
    ]
    project.define(cases, checks=[{"type": "required_facts"}])
    project.record("new", [{"id": case["id"], "output": reply} for case in cases])
    (gate,) = (gate for gate in project.evaluate("new").gates if gate.name == "critical")

    assert gate.verdict == "inconclusive"
    assert "forbidden_tools of 2 cases" in gate.reason and "expected_tools of 1 case;" in gate.reason
