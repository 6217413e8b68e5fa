import pytest

from support.services import public_data


def test_tau_bench_gives_the_published_reliability_and_the_conversations_with_the_right_calls(project):
    path = str(public_data("tau-bench") / "gpt-4o-airline.json.gz")
    columns = {"id": "task_id", "question": "info.task.instruction", "expected_tools": "info.task.actions"}
    rewarded = {"required": ["reward"], "properties": {"reward": {"const": 1}}}
    reward = {"name": "reward", "type": "json_schema", "schema": rewarded}
    project.define(
        dataset={"path": path, "columns": columns, "ignore": ["*"], "repeats": "merge"},
        systems={"gpt-4o": {"type": "recorded", "path": path, "columns": {"id": "task_id", "output": "$"}}},
        checks=[reward],
        output={"messages": "$.traj"},
    )

    reliability = project.evaluate("gpt-4o").candidate.reliability
    assert [each.pass_all for each in reliability] == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)

    writes = {"only": ["book_*", "cancel_*", "update_*", "send_*"], "arguments": "subset", "failed_when": "^Error"}
    project.define(checks=[reward, {"type": "tool_calls", **writes}])
    run_id = project.evaluate("gpt-4o").candidate.run_id
    assert project.sql(f"""
        SELECT count(*) FILTER (calls = 'pass'), count(*) FILTER (calls = reward) FROM (
            SELECT max(outcome) FILTER (check_name = 'tool_calls') AS calls, max(outcome) FILTER (check_name = 'reward') AS reward
            FROM grades WHERE run_id = '{run_id}' GROUP BY case_id, trial
        )
    """) == [(88, 196)]
    assert project.sql(f"SELECT count(*), count(result) FROM tool_calls WHERE run_id = '{run_id}'") == [(1164, 1164)]
