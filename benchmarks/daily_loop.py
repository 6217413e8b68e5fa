"""A ranking of six variants beside one run, and a warm `api.run` beside the command."""

import json
import shutil
import sys
from statistics import median

from .job import Job, job
from .measuring import Usage, measure, print_header, print_rounds, print_row

_CASES = 60
_ROUNDS = 7
_GRID = "--vary", "model=s,m,l", "--vary", "params.temperature=0,0.7"
_RUN = f"`run`, {_CASES} cases"
_RANK = "`rank`, six variants of them"
_TARGETS = {_RUN: "", _RANK: "under 3"}
_API_CASES = 10
_WARM_RUNS = """
import time
from passline.api import run

for number in range(4):
    started = time.perf_counter()
    run("suite.yaml", system="model", store=f".passline/{number}").assert_passed()
print(time.perf_counter() - started)
"""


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


def _api_round(work: Job) -> tuple[float, float]:
    """The command's seconds, and those of the fourth call in one process. Each has a new store."""
    shutil.rmtree(work.folder / ".passline", ignore_errors=True)
    warm = measure(sys.executable, "-c", _WARM_RUNS, cwd=work.folder, PREFECT_HOME=str(work.folder / "prefect"))
    shutil.rmtree(work.folder / ".passline")
    return work.run().seconds, float(warm.stdout)


def _report_api() -> None:
    with job(_API_CASES) as work:
        _api_round(work)
        command, warm = map(median, zip(*(_api_round(work) for _ in range(_ROUNDS)), strict=True))
    print_header(f"{_API_CASES} cases", f"Median of {_ROUNDS}", "Times the command", "Target")
    print_row("`passline run`", f"{command:.2f} s", "1.00", "")
    print_row("`api.run`, warm", f"{warm:.2f} s", f"{warm / command:.2f}", "under 0.25")


def main() -> None:
    _report_api()
    with job(_CASES) as work:
        _round(work)  # so that no timed run compiles bytecode
        rounds = [_round(work) for _ in range(_ROUNDS)]

    print_rounds(rounds, _TARGETS, against=_RUN, called="one run")
