"""Timing a whole process, and printing a table."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

PASSLINE = Path(sys.executable).with_name("passline")

# A process inherits its parent's peak memory as its own, so the parent has to be a small one.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
figures = os.waitstatus_to_exitcode(status), time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss
print(file=sys.stderr)
print(*figures, file=sys.stderr)
"""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_mb:,.0f} MB"


def own_environment(**more: str) -> dict[str, str]:
    """Without the developer's settings."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PREFECT_API", "PREFECT_PROFILE", "PASSLINE_"))
    }
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    return inherited | more


def measure(*command: object, cwd: Path, exit_code: int = 0, **environment: str) -> Usage:
    arguments = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(arguments, cwd=cwd, env=own_environment(**environment), capture_output=True, text=True)
    stderr, _, figures = done.stderr.rstrip().rpartition("\n")
    code, seconds, cpu_seconds, peak = map(float, figures.split())
    if code != exit_code:
        raise RuntimeError(f"{command} exited with {code:.0f}:\n{stderr[-3000:]}")
    return Usage(seconds, cpu_seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, done.stdout)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|---" * len(names) + "|", flush=True)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_rounds(rounds: list[dict[str, Usage]], targets: dict[str, str], against: str, called: str) -> None:
    """A row for each name in `targets`, with its time as a multiple of the one named `against`."""
    print_header("Whole process", f"Median of {len(rounds)}", "Range", "CPU", "Peak", f"Times {called}", "Target")
    unit = median(each[against].seconds for each in rounds)
    for name, target in targets.items():
        usages = [each[name] for each in rounds]
        seconds = [usage.seconds for usage in usages]
        print_row(
            name,
            f"{median(seconds):.2f} s",
            f"{min(seconds):.2f} to {max(seconds):.2f} s",
            f"{median(usage.cpu_seconds for usage in usages):.2f} s",
            f"{max(usage.peak_mb for usage in usages):,.0f} MB",
            f"{median(seconds) / unit:.2f}",
            target,
        )
