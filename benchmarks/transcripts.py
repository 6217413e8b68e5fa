"""Grading transcripts of ten tool calls, at three sizes. `python -m benchmarks.transcripts N` sets the largest."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from .measuring import PASSLINE, Usage, measure, print_header, print_row

TRANSCRIPTS = 100_000
CALLS = 10
WRONG_EVERY = 10


def expected_calls(case: int) -> list[dict[str, Any]]:
    return [{"name": f"tool_{step % 4}", "arguments": {"order_id": f"{case}-{step}"}} for step in range(CALLS)]


def transcript(case: int) -> list[dict[str, Any]]:
    """The calls come in reverse and with a further argument, so that every transcript needs the search for a pairing."""
    messages: list[dict[str, Any]] = [{"role": "user", "content": f"Where is order {case}?"}]
    for step, call in enumerate(reversed(expected_calls(case))):
        wrong = {"order_id": "another"} if step == 3 and case % WRONG_EVERY == 0 else {}
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"] | {"verbose": True} | wrong)}
        result = json.dumps(call["arguments"] | {"status": "shipped", "carrier": "Parcelpost", "eta_days": step})
        messages += [
            {"role": "assistant", "tool_calls": [{"id": f"call_{step}", "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": f"call_{step}", "content": result},
        ]
    return [*messages, {"role": "assistant", "content": f"Order {case} has shipped."}]


def write_suite(folder: Path, max_steps: int) -> None:
    suite = {
        "name": "transcripts",
        "dataset": "cases.jsonl",
        "systems": {"agent": {"type": "recorded", "path": "outputs.jsonl"}},
        "checks": [
            {"type": "tool_calls", "arguments": "subset"},
            {"type": "forbidden_tools"},
            {"type": "steps", "max": max_steps},
            {"type": "required_facts"},
        ],
        "gates": {"pass_rate": {"min": 0.5}},
    }
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite))


def run_and_grade(folder: Path, size: int) -> tuple[Usage, Usage]:
    labels = {"forbidden_tools": ["delete_*"], "required_facts": ["shipped"]}
    with (folder / "cases.jsonl").open("w") as cases, (folder / "outputs.jsonl").open("w") as outputs:
        for case in range(size):
            asked = {"id": case, "question": f"Where is order {case}?", "expected_tools": expected_calls(case)}
            print(json.dumps(asked | labels), file=cases)
            print(json.dumps({"id": case, "output": {"messages": transcript(case)}}), file=outputs)
    write_suite(folder, CALLS)
    run = measure(PASSLINE, "run", "suite.yaml", "--candidate", "agent", "--json", cwd=folder)
    summary = json.loads(run.stdout)["candidate"]
    if summary["passed"] != size - len(range(0, size, WRONG_EVERY)):
        raise RuntimeError(f"{summary['passed']} of {size} transcripts passed")
    write_suite(folder, CALLS + 1)  # a new grader version, so that nothing is reused
    return run, measure(PASSLINE, "grade", "suite.yaml", summary["run_id"], cwd=folder)


def report(largest: int) -> None:
    print_header(f"Transcripts of {CALLS} calls", "`run`, recorded", "`grade`", "`grade`, ms a transcript")
    for size in (largest // 10, largest // 2, largest):
        with TemporaryDirectory() as folder:
            run, grade = run_and_grade(Path(folder), size)
        print_row(f"{size:,}", run, grade, f"{1000 * grade.seconds / size:.2f}")


def main() -> None:
    report(TRANSCRIPTS)


if __name__ == "__main__":
    report(int(sys.argv[1]))
