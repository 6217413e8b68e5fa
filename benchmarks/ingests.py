"""A hundred batches of events into one store. Their ids are random and their times all overlap, which is the hard case."""

import json
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from passline.flows.plain.traffic import ingest_traffic

from .measuring import PASSLINE, measure, print_header, print_row
from .traffic import write_events


def _time_a_batch(folder: Path, store: Path, events: int, rounds: int) -> tuple[float, float]:
    """Median seconds as a command and as a call, each on a copy of the store."""
    commands, calls = [], []
    for _ in range(rounds):
        copies = [shutil.copytree(store, folder / name) for name in ("for-command", "for-call")]
        usage = measure(
            PASSLINE, "traffic", "ingest", "events.jsonl", "--untracked", "--json", "--store", copies[0], cwd=folder
        )
        started = perf_counter()
        report = ingest_traffic(folder / "events.jsonl", store=copies[1])
        calls.append(perf_counter() - started)
        commands.append(usage.seconds)
        if {json.loads(usage.stdout)["accepted"], report.accepted} != {events}:
            raise RuntimeError(f"Not all of {events:,} events were stored")
        for copy in copies:
            shutil.rmtree(copy)
    return median(commands), median(calls)


def compare_batches(batches: int = 100, events: int = 10_000, rounds: int = 5) -> None:
    print_header("Batch", "Events stored before", f"`traffic ingest`, median of {rounds}", "Without start-up")
    with TemporaryDirectory(prefix="passline-benchmark-") as name:
        folder, times = Path(name), []
        (store := folder / "store").mkdir()
        for number in range(1, batches + 1):
            write_events(folder / "events.jsonl", events, seed=number)
            if number in (1, batches):
                times.append(_time_a_batch(folder, store, events, rounds))
                print_row(number, f"{(number - 1) * events:,}", *(f"{seconds:.2f} s" for seconds in times[-1]))
            ingest_traffic(folder / "events.jsonl", store=store)
    print_row("Last over first (target: 1.5)", "", *(f"{last / first:.2f}" for first, last in zip(*times, strict=True)))


def main() -> None:
    compare_batches()
