"""Streamed calls beside a bare aiohttp loop: their CPU, and how near the measured first token is to the endpoint's."""

import shutil
from statistics import median

from passline.store import connect

from .job import Job, job
from .measuring import print_header, print_row
from .streaming_endpoint import FRAMES

CONCURRENCY, ROUNDS, FEW = 64, 3, 64
DELAY_S, GAP_S = 0.2, 0.01
_PACES = {
    "All at once": (10_000, 0, 0),
    f"{GAP_S * 1000:.0f} ms apart, after about {DELAY_S * 1000:.0f} ms": (1_500, DELAY_S, GAP_S),
}
_LAG = """
    SELECT count(lag), quantile_cont(lag, [0, 0.5, 0.95, 0.99, 1])
    FROM (SELECT first_token_ms - reply_model::DOUBLE AS lag FROM outputs)
"""


def _cpu_seconds(work: Job) -> tuple[float, float]:
    """The bare loop's and Passline's. They take turns, so that both meet the same machine."""
    rounds = []
    for _ in range(ROUNDS):
        shutil.rmtree(work.folder / ".passline", ignore_errors=True)
        rounds.append((work.peer("bare_loop").cpu_seconds, work.run("--untracked").cpu_seconds))
    bare, ours = map(median, zip(*rounds, strict=True))
    return bare, ours


def main() -> None:
    with job(FEW, CONCURRENCY, gap_s=0) as work:
        work.run("--untracked")  # so that no timed run compiles bytecode
        start_up = _cpu_seconds(work)

    print_header(
        f"A stream's {FRAMES} pieces come", "Calls", "Bare loop, CPU a call", "Passline", "Times the bare loop"
    )
    lags = []
    for pace, (cases, delay_s, gap_s) in _PACES.items():
        with job(cases, CONCURRENCY, delay_s, gap_s) as work:
            bare, ours = ((all - few) / (cases - FEW) for all, few in zip(_cpu_seconds(work), start_up, strict=True))
            print_row(pace, f"{cases:,}", f"{bare * 1000:.2f} ms", f"{ours * 1000:.2f} ms", f"{ours / bare:.2f}")
            # An endpoint that never waits keeps a core busy, and then calls queue for it.
            if gap_s:
                with connect(work.folder / ".passline") as db:
                    lags += db.sql(_LAG).fetchall()

    print_header(f"First tokens, {CONCURRENCY} calls at once", "Least", "Median", "p95", "p99", "Most")
    for calls, quantiles in lags:
        print_row(f"Measured less the endpoint's own, of {calls:,}", *(f"{lag:.1f} ms" for lag in quantiles))
