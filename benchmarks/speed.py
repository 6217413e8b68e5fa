"""Whole-process time beside Inspect AI, pydantic-evals and a bare aiohttp loop."""

import shutil

from .job import Job, job
from .measuring import Usage, print_header, print_row


def _with_temporary_server(work: Job) -> Usage:
    shutil.rmtree(work.folder / ".passline")
    return work.run("--tracked")


def main() -> None:
    with job(3) as work:
        work.run()  # so that no timed run compiles bytecode

    print_header("Cases", "Peer", "Its time and peak", "Passline", "Times faster", "With Prefect's temporary server")
    cpu = {}
    for cases, script, peer in (
        (2000, "with_inspect", "Inspect AI"),
        (30_000, "with_pydantic_evals", "pydantic-evals"),
        (100_000, "with_pydantic_evals", "pydantic-evals"),
    ):
        with job(cases) as work:
            theirs, ours = work.peer(script), work.run()
            cpu[cases] = [usage.cpu_seconds for usage in (work.peer("bare_loop"), work.run(), ours)]
            print_row(
                f"{cases:,}", peer, theirs, ours, f"{theirs.seconds / ours.seconds:.1f}", _with_temporary_server(work)
            )

    print_header("CPU for each further case, from 2,000 to 100,000", "Microseconds", "Times the bare loop")
    further = [(large - small) / 98_000 * 1e6 for small, large in zip(cpu[2000], cpu[100_000], strict=True)]
    names = "Bare aiohttp loop", "Passline, calling through publishing", "Passline, also reading a new dataset"
    for name, microseconds in zip(names, further, strict=True):
        print_row(name, f"{microseconds:.0f}", f"{microseconds / further[0]:.2f}")
