"""A ranking of six variants of 60 cases, beside one run of those cases."""

import json
import shutil
from statistics import median

from .job import Job, job
from .measuring import Usage, print_header, print_row

_CASES = 60
_ROUNDS = 7
_GRID = "--vary", "model=s,m,l", "--vary", "params.temperature=0,0.7"
_RUN = f"`run`, {_CASES} cases"
_RANK = "`rank`, six variants of them"
_TARGETS = {_RUN: "", _RANK: "under 3"}


def _rank(work: Job) -> Usage:
    usage = work.command("rank", "suite.yaml", "--candidate", "model", *_GRID, "--json")
    assert [row["passed"] for row in json.loads(usage.stdout)["systems"]] == [_CASES] * 6
    return usage


def _round(work: Job) -> dict[str, Usage]:
    """The two take turns, so that a slow spell of the machine falls on both. Each has a new store."""
    usages = {}
    for name, command in ((_RUN, Job.run), (_RANK, _rank)):
        shutil.rmtree(work.folder / ".passline", ignore_errors=True)
        usages[name] = command(work)
    return usages


def main() -> None:
    with job(_CASES) as work:
        _round(work)  # so that no timed run compiles bytecode
        rounds = [_round(work) for _ in range(_ROUNDS)]

    print_header("Whole process", f"Median of {_ROUNDS}", "Range", "CPU", "Peak", "Times one run", "Target")
    one_run = median(each[_RUN].seconds for each in rounds)
    for name, target in _TARGETS.items():
        usages = [each[name] for each in rounds]
        seconds = [usage.seconds for usage in usages]
        print_row(
            name,
            f"{median(seconds):.2f} s",
            f"{min(seconds):.2f} to {max(seconds):.2f} s",
            f"{median(usage.cpu_seconds for usage in usages):.2f} s",
            f"{max(usage.peak_mb for usage in usages):,.0f} MB",
            f"{median(seconds) / one_run:.2f}",
            target,
        )
