"""Grading 100,000 stored outputs with one check at a time. `python -m benchmarks.checks N` sets the size."""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from .measuring import PASSLINE, measure, print_header, print_row

OUTPUTS = 100_000
WRONG_EVERY = 5
REPEATS = 3
LETTERS = "ABCD"
CHECKS = {
    "equals": {"type": "equals"},
    "equals, lenient": {"type": "equals", "ignore_case": True, "tolerance": 0.01, "unordered": True},
    "fields": {"type": "fields"},
    "number": {"type": "number", "expected": "$.total"},
    "choice": {"type": "choice", "expected": "$.letter", "options": list(LETTERS)},
    "regex, with a path": {"type": "regex", "path": "$.status", "pattern": "^paid$"},
    "python": {"type": "python", "function": "own:is_paid"},
}
ANSWERS = {"number": "$.working", "choice": "$.verdict"}


def record(case: int, is_wrong: bool) -> dict[str, Any]:
    """Every text differs, so that nothing is gained from repeats."""
    total, letter = case * 3 + is_wrong, LETTERS[(case + is_wrong) % len(LETTERS)]
    return {
        "total": total,
        "letter": letter,
        "status": "open" if is_wrong else "paid",
        "working": f"There are {case:,} boxes of 3, so the total is ${total:,}.",
        "verdict": f"For order {case}, the answer is ({letter}).",
    }


def write_suite(folder: Path, check: dict[str, Any], name: str) -> None:
    systems = {"app": {"type": "recorded", "path": "outputs.jsonl"}}
    suite = {"name": "checks", "dataset": "cases.jsonl", "systems": systems, "checks": [check | {"name": name}]}
    suite["output"] = {"answer": ANSWERS.get(check["type"], "$.answer")}
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite | {"gates": {"pass_rate": {"min": 0.5}}}))


def report(size: int) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "own.py").write_text("def is_paid(row):\n    return row['value']['status'] == 'paid'\n")
        with (folder / "cases.jsonl").open("w") as cases, (folder / "outputs.jsonl").open("w") as outputs:
            for case in range(size):
                print(
                    json.dumps({"id": case, "question": f"Order {case}?", "expected": record(case, False)}), file=cases
                )
                print(json.dumps({"id": case, "output": record(case, case % WRONG_EVERY == 0)}), file=outputs)
        write_suite(folder, CHECKS["equals"], "first")
        run = measure(PASSLINE, "run", "suite.yaml", "--candidate", "app", "--json", cwd=folder)
        run_id = json.loads(run.stdout)["candidate"]["run_id"]
        usages = {label: [] for label in CHECKS}
        for repeat in range(REPEATS):
            for label, check in CHECKS.items():
                write_suite(folder, check, f"check-{repeat}")  # a new grader version, so that nothing is reused
                usages[label].append(usage := measure(PASSLINE, "grade", "suite.yaml", run_id, "--json", cwd=folder))
                if (passed := json.loads(usage.stdout)["passed"]) != size - len(range(0, size, WRONG_EVERY)):
                    raise RuntimeError(f"{passed} of {size} outputs passed {label}")
    print_header(f"`grade`, {size:,} outputs", "Seconds", "Against `equals`", "Peak MB")
    seconds = {label: median(usage.seconds for usage in own) for label, own in usages.items()}
    for label, own in usages.items():
        peak = max(usage.peak_mb for usage in own)
        print_row(label, f"{seconds[label]:.2f}", f"{seconds[label] / seconds['equals']:.2f}×", f"{peak:,.0f}")


def main() -> None:
    report(OUTPUTS)


if __name__ == "__main__":
    report(int(sys.argv[1]))
