"""How long the workbench takes to answer, on a folder."""

import json
import re
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from passline.flows.plain.evaluate import evaluate

from . import history
from .measuring import PASSLINE, own_environment, print_header, print_row

CASES, REPEATS = 100_000, 5


def main() -> None:
    with TemporaryDirectory(prefix="passline-workbench-") as scratch:
        folder, store = Path(scratch), Path(scratch, "year")
        history.write_suite(folder)
        night = evaluate(folder, "app", store=folder / "one")
        history.repeat_night(folder / "one", store, night.candidate.run_id, night.comparison_id)
        large = f"/comparisons/{evaluate(_large_suite(folder / 'large'), 'new', 'old', store=store).comparison_id}"
        # Each address differs from the one before, so that no search is answered from the last.
        pages = {
            f"A page of a comparison of {CASES:,} cases": (lambda n: f"{large}?page={1 + 400 * n}", "of 100,000 cases"),
            "A search in it, for a rare word": (lambda n: f"{large}?q=order-{77_770 + n}", "of 1 case"),
            "For two common words, with a filter": (
                lambda n: f"{large}?q=refund+{'days'[: 4 - n % 2]}&check=facts",
                "of 10,000 cases",
            ),
            "One of its cases": (lambda n: f"{large}/cases/c{10 * n}", "Every check"),
            f"A case's history over {history.NIGHTS} nights of {history.CASES:,} cases": (
                lambda n: f"/suites/nightly/cases/{n}",
                f"of {history.NIGHTS} runs",
            ),
        }
        command = [PASSLINE, "view", "--no-browser", "--port", "0", "--store", store]
        with subprocess.Popen(command, cwd=folder, env=own_environment(), stdout=subprocess.PIPE, text=True) as server:
            try:
                root = re.search(r"http://\S+(?=/)", server.stdout.readline())[0]
                _seconds(f"{root}/", "nightly")
                print_header("Answer", "The first", f"Median of the next {REPEATS}", "Slowest of them")
                for name, (address, expected) in pages.items():
                    first, *times = (_seconds(root + address(n), expected) for n in range(REPEATS + 1))
                    print_row(name, *(f"{each:.2f} s" for each in (first, median(times), max(times))))
            finally:
                server.terminate()


def _seconds(address: str, expected: str) -> float:
    started = time.perf_counter()
    with urlopen(address) as response:
        page = response.read().decode()
    assert expected in page, address
    return time.perf_counter() - started


def _large_suite(folder: Path) -> Path:
    """One case in ten regresses."""
    folder.mkdir()

    def said(number: int, days: int) -> dict[str, object]:
        answer = f"The refund for order-{number} takes {days} days from when the parcel reaches our warehouse."
        return {"id": f"c{number}", "output": {"answer": answer, "citations": ["policy"]}, "latency_ms": number % 900}

    labels = {"required_facts": ["14 days"], "forbidden_claims": ["30 days"], "relevant_ids": ["policy"]}
    context = [{"id": "policy", "text": "A refund takes 14 days from when the parcel reaches our warehouse."}]
    files = {
        "cases": lambda n: {
            "id": f"c{n}",
            "question": f"When is order-{n} refunded?",
            "context": context,
            "category": f"k{n % 8}",
            **labels,
        },
        "old": lambda n: said(n, 14),
        "new": lambda n: said(n, 14 if n % 10 else 30),
    }
    for name, row in files.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row(n)) + "\n" for n in range(CASES)))
    (folder / "suite.yaml").write_text("""
name: large
dataset: cases.jsonl
systems: {old: {type: recorded, path: old.jsonl}, new: {type: recorded, path: new.jsonl}}
checks: [{name: facts, type: required_facts}, {type: forbidden_claims}, {type: citations}, {type: abstention}]
""")
    return folder
