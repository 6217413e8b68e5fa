"""Three cases with default flags, and a mistake in the suite, beside pydantic-evals on the same three cases."""

import shutil
from statistics import median

from .job import Job, job
from .measuring import Usage, print_header, print_row

_ROUNDS = 9
_PEER = "pydantic-evals, three cases"
_RUN = "Passline, three cases"
_MISTAKE = "Passline, a mistake in the suite"
_TARGETS = {_PEER: "", _RUN: "at most 1", _MISTAKE: "under 0.5"}


def _round(work: Job) -> dict[str, Usage]:
    """The three take turns, so that a slow spell of the machine falls on all of them. Each run has a new store."""
    shutil.rmtree(work.folder / ".passline", ignore_errors=True)
    return {
        _PEER: work.peer("with_pydantic_evals"),
        _RUN: work.run(),
        _MISTAKE: work.command("run", "mistaken.yaml", "--candidate", "model", exit_code=2),
    }


def main() -> None:
    with job(3) as work:
        suite = (work.folder / "suite.yaml").read_text()
        (work.folder / "mistaken.yaml").write_text(suite.replace("type: citations", "type: citation"))
        _round(work)  # so that no timed run compiles bytecode
        rounds = [_round(work) for _ in range(_ROUNDS)]

    print_header("Whole process", f"Median of {_ROUNDS}", "Range", "CPU", "Peak", "Times the peer", "Target")
    peer = median(each[_PEER].seconds for each in rounds)
    for name, target in _TARGETS.items():
        usages = [each[name] for each in rounds]
        seconds = [usage.seconds for usage in usages]
        print_row(
            name,
            f"{median(seconds):.2f} s",
            f"{min(seconds):.2f} to {max(seconds):.2f} s",
            f"{median(usage.cpu_seconds for usage in usages):.2f} s",
            f"{max(usage.peak_mb for usage in usages):,.0f} MB",
            f"{median(seconds) / peer:.2f}",
            target,
        )
